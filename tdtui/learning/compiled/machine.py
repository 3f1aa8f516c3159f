"""Loading and calling an object file. That takes a tenth of the time of importing numba."""

import ctypes
import hashlib
from functools import cache

import llvmlite
import llvmlite.binding as llvm

ENTRY = "tdtui_entry"
FAILED = -(2**62)
"""What compiled code gives where the interpreter would have raised."""
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)


@cache
def _processor() -> tuple[str, str]:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def machine_name() -> str:
    """A home folder may be shared by machines that cannot run each other's code."""
    machine = llvmlite.__version__, llvm.get_process_triple(), _processor()
    return hashlib.sha256(repr(machine).encode()).hexdigest()[:8]


def target_machine() -> llvm.TargetMachine:
    """With the options that numba gives its own."""
    cpu, features = _processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    reloc = "static" if target.name.startswith("x86") else "default"
    return target.create_target_machine(
        cpu, features, opt=2, reloc=reloc, codemodel="jitdefault", jit=True
    )


class MachineCode:
    """A call lets go of the GIL, so plain threads use every core."""

    def __init__(self, code: bytes) -> None:
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        self._entry = _SIGNATURE(self._engine.get_function_address(ENTRY))

    def __call__(self, address: int) -> int:
        result: int = self._entry(address)
        if result == FAILED:
            raise RuntimeError(
                "a compiled rule used an index that is out of range; NUMBA_DISABLE_JIT=1 shows where"
            )
        return result
