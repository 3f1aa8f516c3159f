"""The one module that knows of numba. It turns a function and its rule into an object file.

Numba passes a named tuple by value, every array's shape and strides included. For an agent that
takes twenty seconds to compile. Here a tuple is the address of its row (see `arguments.py`), and
`agent.gamma` is one load from it.
"""

import ctypes
import gc
import hashlib
import itertools
import operator
import sys
from dataclasses import replace
from functools import reduce
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import pack_array
from numba.core.codegen import JITCodeLibrary, JITCPUCodegen
from numba.core.typing.templates import AttributeTemplate
from numba.cpython import slicing
from numba.extending import (
    infer_getattr,
    intrinsic,
    lower_getattr_generic,
    models,
    overload,
    register_jitable,
    register_model,
)

from tdtui.learning.compiled import store
from tdtui.learning.compiled.arguments import DataType
from tdtui.learning.compiled.jobs import Job, functions_used
from tdtui.learning.compiled.machine import ENTRY, FAILED, target_machine

# Python's check for division by zero would make the loops five times slower. There is no fastmath,
# so the bits are the interpreter's. Without numba's runtime, the code needs no numba to run.
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_HELPER = {"no_cfunc_wrapper": True, **_OPTIONS}
_SLOT = ir.IntType(64)
_PLAIN = {int: types.int64, bool: types.boolean, float: types.float64, type(None): types.none}
_registered: set[object] = set()


class Row(types.Type):
    """A named tuple or a list."""

    def __init__(self, datatype: DataType) -> None:
        self.datatype = datatype
        super().__init__(
            f"{datatype.kind.__name__}_{hashlib.sha256(repr(datatype).encode()).hexdigest()[:8]}"
        )


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: Row) -> None:
        super().__init__(manager, row, _SLOT.as_pointer())


def _type_of(datatype: DataType) -> Any:
    if datatype.kind is np.ndarray:
        return types.Array(numba.from_dtype(datatype.parts[0]), datatype.parts[1], "C")
    if issubclass(datatype.kind, ctypes.Structure):
        return numba.from_dtype(np.dtype(datatype.kind))
    return _PLAIN.get(datatype.kind) or Row(datatype)


def _load(context: Any, builder: Any, datatype: DataType, start: Any) -> Any:
    """The value whose slots begin at `start`."""
    kind = _type_of(datatype)
    slots = [builder.load(builder.gep(start, [_SLOT(i)])) for i in range(datatype.slots)]
    for slot in slots:
        # No rule can change a slot, so LLVM may keep it in a register.
        slot.set_metadata("invariant.load", builder.module.add_metadata([]))
    if datatype.kind is np.ndarray:
        shape, strides = slots[1:], [_SLOT(datatype.parts[0].itemsize)]
        for length in reversed(shape[1:]):
            strides.insert(0, builder.mul(strides[0], length))
        array, place = (
            context.get_constant_null(kind),
            context.data_model_manager[kind].get_field_position,
        )
        fields = {
            "data": builder.inttoptr(slots[0], array.type.elements[place("data")]),
            "nitems": reduce(builder.mul, shape),
            "itemsize": strides[-1],
            "shape": pack_array(builder, shape),
            "strides": pack_array(builder, strides),
        }
        for name, value in fields.items():
            array = builder.insert_value(array, value, place(name))
        return array
    if datatype.kind is float:
        return builder.bitcast(slots[0], ir.DoubleType())
    if datatype.kind is type(None):
        return context.get_dummy_value()
    if datatype.kind in (int, bool):
        return context.cast(builder, slots[0], types.int64, kind)
    return builder.inttoptr(slots[0], context.get_value_type(kind))


def _field(context: Any, builder: Any, row: Row, address: Any, place: int) -> Any:
    parts = row.datatype.parts
    start = builder.gep(address, [_SLOT(sum(part.slots for part in parts[:place]))])
    return _load(context, builder, parts[place], start)


@infer_getattr
class _Fields(AttributeTemplate):
    key = Row

    def generic_resolve(self, row: Row, name: str) -> Any:
        fields = getattr(row.datatype.kind, "_fields", ())
        return _type_of(row.datatype.parts[fields.index(name)]) if name in fields else None


@lower_getattr_generic(Row)
def _read_field(context: Any, builder: Any, row: Any, address: Any, name: str) -> Any:
    return _field(context, builder, row, address, row.datatype.kind._fields.index(name))


@intrinsic
def _listed(_: Any, row: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = builder.gep(arguments[0], [arguments[1]])
        return _load(context, builder, row.datatype.parts[0], start)

    return _type_of(row.datatype.parts[0])(row, types.int64), generate


@overload(operator.getitem, jit_options=_HELPER, strict=False)
def _item(row: Any, index: Any) -> Any:
    return (lambda row, index: _listed(row, index)) if isinstance(row, Row) else None


def _entry(job: Job) -> Any:
    """A C function that takes the address of the row of arguments."""
    function, row = job.function, Row(job.datatype)

    @intrinsic
    def unpack(typing: Any, address: Any) -> Any:
        parts = job.datatype.parts
        kind = types.Tuple([typing.resolve_value_type(job.rule), *map(_type_of, parts)])

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            fields = (_field(context, builder, row, arguments[0], i) for i in range(len(parts)))
            return context.make_tuple(builder, kind, [context.get_dummy_value(), *fields])

        return kind(address), generate

    def entry(address: Any) -> int:
        arguments = unpack(address)
        try:
            return function(*arguments)
        except Exception:
            return FAILED

    return numba.cfunc(types.int64(types.CPointer(types.int64)), **_OPTIONS)(entry)


def _copied(rule: Any) -> Any:
    """Numba compiles a function once, with the constants of that moment. Copies are new to it."""
    copies = {
        own: FunctionType(
            own.__code__, dict(own.__globals__), own.__name__, own.__defaults__, own.__closure__
        )
        for own in functions_used(rule)
        if not own.__module__.startswith("tdtui.")
    }
    for copy in copies.values():
        names = copy.__globals__
        names.update(
            {
                name: copies[f]
                for name, f in names.items()
                if isinstance(f, FunctionType) and f in copies
            }
        )
    return copies.get(rule, rule)


def build(job: Job, unchecked: bool = False) -> bytes:
    """Compile `job.function(job.rule, …)`, and keep the result in the cache.

    Helpers are compiled once in a process, so only one that does a single job may be `unchecked`.
    """
    fresh = replace(job, rule=_copied(job.rule))
    for function in functions_used(job.function, fresh.rule):
        if function not in _registered:
            register_jitable(boundscheck=not unchecked, **_HELPER)(function)
            _registered.add(function)
    entry = _entry(fresh)
    module, machine = llvm.parse_assembly(entry.inspect_llvm()), target_machine()
    for function in module.functions:
        if function.name == entry.native_name:
            function.name = ENTRY
        elif not function.is_declaration:
            function.linkage = "internal"
    # The inner loops are a few turns long, and only lose by being unrolled or vectorised.
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = False
    # Helpers are inlined here, once. Numba's `forceinline` would do it again at each level of calls.
    tuning.inlining_threshold = 1000
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    called = [function.name for function in module.functions if function.is_declaration]
    if lacking := [name for name in called if name.startswith(("numba_", "NRT_", "Py"))]:
        raise TypeError(f"it needs {', '.join(lacking)}, which only numba's own runtime has")
    code: bytes = machine.emit_object(module)
    store.save(job, code)
    return code


def _only_compile() -> None:
    """Leave out all that a process which never runs the code has no use for: half of the time."""
    gc.disable()
    sys.modules["scipy.linalg"] = None  # type: ignore[assignment]
    # Numba would turn every helper into machine code of its own, on top of the whole.
    addresses = itertools.count(1)
    JITCodeLibrary._finalize_specific = lambda _: None
    JITCodeLibrary.get_pointer_to_function = lambda library, _: (
        library._ensure_finalized() or next(addresses)
    )
    JITCPUCodegen.set_env = lambda *_: None
    # It would optimise each one too, and `build` optimises the whole.
    JITCodeLibrary._optimize_functions = JITCodeLibrary._optimize_final_module = lambda *_: None


def _never_count_from_the_end() -> None:
    """No built-in rule has a negative index, and to allow for one takes a sixth of a step."""
    slicing.fix_index = lambda builder, index, size: index


def build_alone(name: str, job: Job) -> bytes:
    """In a process that does nothing else. `name` is the job's in the process that asks."""
    if job.name != name:
        raise ImportError(
            "tdtui was upgraded while it ran, so this is not the code that it asked for"
        )
    _only_compile()
    if not job.checked:
        _never_count_from_the_end()
    return build(job, unchecked=not job.checked)
