"""Data files as people save them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aif_jax import InputError
from aif_jax.analysis.fitting import reading, simulation, study
from aif_jax.analysis.fitting.layout import Data

CLEAN = """participant,trial,stimulus,response,probe
ann,1,go,press,
ann,2,no_go,withhold,4
ann,3,go,,1
bo,1,no_go,press,
bo,2,go,press,2
"""
CODES = {
    "stimulus": [[0, 1], [1, 0], [0, -2]],
    "response": [[1, 1], [0, 1], [-2, -2]],
    "probe": [[-2, -2], [3, 1], [0, -2]],
}
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
STUDY = study.load("go_no_go_probes")


@pytest.fixture
def read(tmp_path):
    def read(content, **changes):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reading.read(path, study.load("go_no_go_probes", changes) if changes else STUDY)

    return read


def codes(data):
    return {name: values.tolist() for name, values in data.codes.items()}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (CLEAN, "'response' is blank in 1 row(s), taken as missing."),
        (CLEAN.replace(",", ";"), ""),
        (CLEAN.replace(",", "\t"), ""),
        (CLEAN.replace(",", " , "), ""),
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), ""),
        (CLEAN.replace("\n", "\r"), ""),
        (CLEAN.upper().replace("NO_GO", "No-Go"), ""),
        (CLEAN.replace(",\n", ",n/a\n").replace(",4", ",4.0").replace(",,", ",NA,"), ""),
        (CLEAN.replace(",4", ",4.000e+00").replace("bo,2", "bo,2E+00"), ""),
        ('Study 2; "pilot", by trial\n\n' + CLEAN, "Skipped 2 row(s) (1, 2) above the header."),
        (CLEAN.replace("bo,1", "\n,,,,\nbo,1"), "Skipped 2 row(s) (5, 6) with nothing in them."),
        (CLEAN.replace("bo,1", HEADER + "bo,1"), "Skipped 1 row(s) (5) that repeat the header."),
        (CLEAN.replace(",\n", "\n"), "in 2 row(s) (2, 5) that end early."),
        ("".join([HEADER, *(ROWS[k] for k in (2, 4, 0, 3, 1))]), ""),
        ("rt," + "".join([HEADER, *(f'"0,4",{row}' for row in ROWS)]), "Columns not used: rt."),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_data_and_says_what_it_skipped(read, text, note):
    data = read(text)
    assert (codes(data), data.trials.tolist()) == (CODES, [3, 2])
    assert data.streams.tolist() == read(CLEAN).streams.tolist()
    assert note in " ".join(data.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "A title\n" + CLEAN.replace("withhold", "withold"),
            "row 4, column 'response': unknown label 'withold'. Did you mean 'withhold'?",
        ),
        (CLEAN.replace("withhold", "None"), "row 3, column 'response': unknown label 'None'"),
        (CLEAN.replace(",4", ",5"), "row 3, column 'probe': unknown label '5'"),
        (CLEAN.replace("withhold", ""), "2 cell(s) are blank and none says 'withhold'"),
        (CLEAN.replace("ann,3", "ann,2"), "row 4, column 'trial': ann has trial 2 on row 3 too"),
        (CLEAN.replace("ann,3", "ann,5"), "row 4, column 'trial': ann has no row for trial 3"),
        (CLEAN.replace(ROWS[3], ""), "bo has no row for trial 1"),
        (CLEAN.replace("ann,3", "ann,2.5"), "row 4, column 'trial': '2.5' is not a whole number"),
        (CLEAN + "Total,,,,\n", "row 7, column 'trial': '' is not a whole number"),
        (CLEAN.replace("ann,3", ",3"), "row 4, column 'participant': it is blank"),
        (CLEAN.replace("ann,3", "Ann,3"), "'Ann' and 'ann' differ only in letter case"),
        (CLEAN.replace(",4", ",4,x"), "row 3: it has 6 cells, but the header has 5"),
        (CLEAN.replace("ann,2", '"ann,2'), "row 3: unexpected end of data"),
        (CLEAN.replace("probe", "rating"), "row 1: there is no column 'probe'"),
        (CLEAN.replace("probe", "probe,Probe"), "2 columns are called 'probe'"),
        ("".join(ROWS), "no row is a header"),
        (HEADER, "no rows under the header"),
        (HEADER + ROWS[0], "column 'probe': the whole column is blank"),
        ("", "the file is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("ann", "Zoë").encode("cp1252"), "not UTF-8"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_row_and_column(read, content, message):
    with pytest.raises(InputError) as caught:
        read(content)
    assert message in str(caught.value)


def test_the_config_maps_codes_and_says_what_a_blank_means(read):
    text = CLEAN.replace("press", "Space").replace("withhold", "").replace(",,1", ",-99,1")
    labels = {"space": "press", "": "withhold", -99: None}
    assert codes(read(text, **{"columns.response.labels": labels})) == CODES


def test_gaps_are_unknown_trials_or_closed_as_the_config_says(read):
    text = CLEAN.replace("ann,3", "ann,4")
    assert codes(read(text, gaps="close")) == CODES
    data = read(text, gaps="unknown")
    assert data.codes["stimulus"][:, 0].tolist() == [0, 1, -2, 0]
    assert "1 trial(s) have no row" in " ".join(data.notes)
    with pytest.raises(InputError, match="more than the limit"):
        read(CLEAN.replace("ann,3", "ann,20240101000"), gaps="unknown")


@given(st.lists(st.integers(4, 12), min_size=1, max_size=5), st.integers(0, 99))
def test_a_shuffled_table_reads_back_as_the_data_that_made_it(trials, seed):
    rng, trials = np.random.default_rng(seed), np.array(trials)
    made = {}
    for field in STUDY.main.layout.fields:
        values = rng.choice([-2, *range(len(field.labels))], (trials.max(), len(trials)))
        values[: len(field.labels), 0] = range(len(field.labels))
        made[field.name] = np.where(np.arange(trials.max())[:, None] < trials, values, -2)
    table = simulation.as_table(Data(tuple("abcde"[: len(trials)]), trials, made), STUDY)
    data = reading.read(table.sample(frac=1, random_state=seed), STUDY)
    order = np.argsort(data.participants)
    assert data.trials[order].tolist() == trials.tolist()
    for name, values in made.items():
        np.testing.assert_array_equal(data.codes[name][:, order], values)


def test_the_example_is_labelled_as_simulated():
    data = reading.read("go_no_go_probes_simulated", STUDY)
    assert all(name.startswith("simulated_") for name in data.participants)
    assert len(set(data.trials)) > 1
