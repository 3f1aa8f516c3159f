from pathlib import Path

import numpy as np
import pytest

from tdtui.api import InputError, load_world, parse_map, solve
from tdtui.worlds import editing
from tdtui.worlds.catalog import built_in
from tests.helpers import cli, cli_json

CS188 = "_ _ _ 1\n_ # _ -1\nS _ _ _\n"
LAKE = "SFFF\nFHFH\nFFFH\nHFFG\n"
PLAIN = "............\n" * 3 + "SCCCCCCCCCCG\n"


def same_table(one, other):
    arrays = [
        (
            w.start,
            w.allowed,
            w.outcomes.probability,
            w.outcomes.next_state,
            w.outcomes.reward,
            w.outcomes.terminated,
        )
        for w in (one, other)
    ]
    return all(np.array_equal(a, b) for a, b in zip(*arrays, strict=True))


@pytest.mark.parametrize(
    ("text", "name", "kind"),
    [(PLAIN, "cliff", "plain"), (LAKE, "lake", "FrozenLake"), (CS188, "grid4x3", "CS188")],
)
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "  \r\n"),
        lambda text: "\n" + text.replace("\n", "\n\n  ").rstrip(),
        lambda text: text.lower().replace("-", "−").replace(" 1", " +1.0"),
        lambda text: "\n".join(
            ";".join(row.split() if " " in row else row) for row in text.splitlines()
        ),
        lambda text: "\n".join(
            "\t".join(row.split() if " " in row else row) for row in text.splitlines()
        ),
        lambda text: (
            "grid = "
            + repr(
                [
                    [int(c) if c[-1] == "1" else c for c in (r.split() if " " in r else r)]
                    for r in text.splitlines()
                ]
            )
        ),
    ],
)
def test_a_map_as_people_save_it(text, name, kind, saved):
    Path("map.txt").write_bytes(saved(text).encode())
    world = load_world("map.txt")
    assert kind in world.read_as
    assert same_table(world, load_world(name))


@pytest.mark.parametrize(
    "text",
    [
        '["SFFF", "FHFH", "FFFH", "HFFG"]',
        "desc=[\n 'SFFF',\n 'FHFH',\n 'FFFH',\n 'HFFG',\n]",
        '"4x4": [“SFFF”, “FHFH”,\n“FFFH”, “HFFG”],',
    ],
)
def test_a_pasted_python_list(text):
    assert same_table(parse_map(text), load_world("lake"))


@pytest.mark.parametrize("text", ["_;0,5\nS;−1,5", "[[' ', .5],\n ['S', -1.5]]"])
def test_decimal_commas_and_quoted_spaces(text):
    assert same_table(parse_map(text), parse_map("_ 0.5\nS -1.5"))


def test_a_reward_does_not_change_a_cells_kind():
    world = parse_map('grid = "SCG"\nsymbols.C.reward = -10\ncells.r0c2.reward = 10')
    assert (world.layout.kinds, world.layout.payments) == (
        ("start", "cliff", "goal"),
        {1: -10, 2: 10},
    )


def test_cs188_pays_on_exit():
    assert solve(parse_map(CS188))["v_star"]["r2c0"] == pytest.approx(0.490684, abs=5e-7)


def test_several_starts_are_equally_likely():
    Path("two.txt").write_text("SFG\nSFH")
    cli("run --world two.txt --algo td0 --episodes 400 --max-steps 1 --seed 1 --log log.csv")
    starts = [line.split(",")[2] for line in Path("log.csv").read_text().splitlines()[1:]]
    assert 160 < starts.count("r0c0") == 400 - starts.count("r1c0") < 240


def test_an_ambiguous_map_asks_for_its_format():
    Path("tiny.txt").write_text("SG")
    assert "--map-format plain or --map-format frozenlake" in cli(
        "solve --world tiny.txt", status=2
    )
    assert cli_json("solve --world tiny.txt --map-format plain")["v_star"] == {"r0c0": -1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S..\n\n.x.\n..G", "line 3, column 2: 'x' is not a symbol of a plain map"),
        ("S..\n.1.\n..G", "line 2, column 2: '1' .* TOML"),
        ("S..\n..\n..G", "line 2, column 2: this row has 2 cells"),
        ("S,,1\n_,#,-1", "line 1, column 3: this cell is empty"),
        ("####\n#S G\n####", "line 2, column 1: .* A space is not a cell"),
        ('["SF",\n "HG"', "not a whole Python list"),
        ("##C\n##G", "no start"),
        ("\n \n", "empty"),
        ('slip = 0\ngrid = """\n  S..\n  .?G\n"""', "line 4, column 4: unknown symbol"),
        ('grid = "SG"\nslips = 1', "unknown key 'slips'"),
        ('grid = "SG"\nwind = [1]', "each of 2 columns"),
        ('grid = "SG"\nslip = 2', "slip must be"),
        ('grid = "SG"\nslip = ', "line 2|end of document"),
        ('grid = "ST#"\nsymbols.T = {kind = "teleport", to = "r0c2"}', "leads to 'r0c2'"),
        ("S" + "." * 40_000, "limit of 40,000"),
        ("[chain]\nlength = 0", "length must be"),
    ],
    ids=range(16),
)
def test_errors_give_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse_map(text)


def test_what_is_not_text_or_is_huge_is_refused_clearly():
    Path("book.xlsx").write_bytes(b"PK\x03\x04\x14\x00\x06\x00\x08\x00\xff\xfe\x81")
    assert "not a text file" in cli("solve --world book.xlsx", status=2)
    Path("huge.txt").write_bytes(b"." * 10_000_001)
    assert "limit of 10 MB" in cli("solve --world huge.txt", status=2)


def test_a_map_can_draw_its_own_policy():
    world = parse_map('grid = "S..G"\npolicy = ">>*G"\nstep_reward = −2')
    assert solve(world)["v_pi"] == pytest.approx({"r0c0": -14, "r0c1": -12, "r0c2": -10})


def test_a_biased_chain():
    assert solve(parse_map("[chain]\nlength = 2\nright_chance = 0.75"))["v_pi"][
        "A"
    ] == pytest.approx(9 / 13)


@pytest.mark.parametrize("name", [name for name in built_in() if "grid" in load_world(name).spec])
def test_an_edited_map_saves_and_opens_as_the_same_world(name):
    world = editing.change_wind(
        editing.set_reward(editing.place(load_world(name), 2, "goal"), 4, -7.5), 1, 1
    )
    world = editing.place(editing.place(world, 6, "start"), 0, "cliff")
    assert [world.layout.kinds[s] for s in (0, 2, 6)] == ["cliff", "goal", "start"]
    assert (world.layout.payments[4], world.layout.wind[1], world.start[6]) == (-7.5, 1, 1)
    assert same_table(parse_map(editing.map_text(world)), world)


@pytest.mark.parametrize("text", [None, b"SG", ["SF", "FG"]])
def test_a_map_that_is_not_text_is_refused_in_words(text):
    with pytest.raises(InputError, match="a map must be text"):
        parse_map(text)


def test_the_symbols_of_a_parsed_map_are_a_dict():
    assert same_table(parse_map("S0G", symbols={"0": "."}), parse_map("S.G", map_format="plain"))
    with pytest.raises(InputError, match="symbols must be a dict"):
        parse_map("S0G", symbols="0=floor")
