import json
from pathlib import Path

import pytest

import stringsom as ss
from stringsom.formats import finnish_commands, read_lexicon, text
from stringsom.maps.training.run import Checkpoint

TRAIN, TEST, DICTIONARY = finnish_commands()


def write(name, content):
    Path(name).write_text(content, encoding="utf-8")


def error_rate(result):
    return json.loads(result.out)["error_rate"]


def test_predict_adds_the_librarys_answers_to_the_inputs_columns(run, finnish, monkeypatch):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 4000)
    result, best = run("predict @lvq @test"), ss.load(finnish["lvq"]).top(TEST.strings)
    assert list(result.rows[0]) == ["voice", "word", "phones", "prediction", "confidence"]
    assert result.column("word") == TEST.labels
    assert result.column("prediction") == best.labels[:, 0].tolist()
    confidences = list(map(float, result.column("confidence")))
    assert confidences == pytest.approx(best.probabilities[:, 0], abs=1e-4)
    assert "the column 'phones', as tokens" in result.err


def test_predict_ranks_rejects_and_explains(run):
    write("new.txt", "N AA Z IY M AA L UW\nOY S\nN AA Z IY M AA L UW\n")
    between = sum(map(float, run("predict @lvq new.txt").column("confidence"))) / 3
    sure, unsure, again = run(
        f"predict @lvq new.txt -k 2 --min-confidence {between} --explain"
    ).rows
    assert sure == again
    assert (sure["prediction"], unsure["prediction"]) == ("vasemmalle", "")
    assert float(sure["confidence"]) > float(sure["confidence_2"])
    steps = [step.split(">") for step in sure["alignment"].split()]
    assert [step[0] for step in steps if step[0] != "·"] == sure["string"].split()
    assert [step[-1] for step in steps if step[-1] != "·"] == sure["prototype"].split()


def test_an_input_column_gives_way_to_an_answer_of_the_same_name(run):
    write("new.tsv", "phones\tprediction\nEY\told\n")
    assert run("predict @lvq new.tsv").column("input_prediction") == ["old"]


def test_a_model_from_plain_text_takes_any_single_column_and_every_line(run):
    write("words.txt", "string\nspring\n")
    write("words.csv", "name\nstring\n")
    assert run("map words.txt --shape 2x1 -o map.som").status == 0
    assert run("predict map.som words.txt").column("prototype") == ["string", "spring"]
    assert run("predict map.som words.csv").column("name") == ["string"]


def test_a_table_without_rows_gives_a_header(run):
    write("new.tsv", "id\tphones\n")
    assert run("predict @som new.tsv").out == "id\tphones\tunit\tprototype\tdistance\tprediction\n"


def test_predict_places_strings_on_a_map(run, finnish):
    result, som = run("predict @som @test"), ss.load(finnish["som"])
    assert result.column("unit") == list(map(str, som.predict(TEST.strings)))
    for row in result.rows[:50]:
        assert int(row["distance"]) == ss.distance(row["phones"].split(), row["prototype"].split())


def test_a_model_from_python_with_numbers_for_labels_is_evaluated(run):
    ss.StringLVQ.from_dictionary({1: ["one"], 2: ["two"]}).save("numbers.som")
    write("test.csv", "n,heard\n1,on\n2,too\n2,once\n1,one\n")
    assert error_rate(run("evaluate numbers.som test.csv --labels n --json")) == 0.25


def test_evaluate_agrees_with_predict_and_shows_a_dictionary_beside(run):
    wrong = [row for row in run("predict @lvq @test").rows if row["word"] != row["prediction"]]
    report = json.loads(run("evaluate @lvq @test --dictionary @dict --json").out)
    assert report["error_rate"] == pytest.approx(len(wrong) / 880)
    assert sum(confusion["count"] for confusion in report["confusions"]) == len(wrong)
    assert report["error_rate"] < report["conventional"]["error_rate"] / 2
    tables = run("evaluate @lvq @test --dictionary @dict").out
    assert f"{report['conventional']['error_rate']:.2%}" in tables
    assert "\x1b" not in tables


def test_evaluate_cross_validates_by_a_column(run, finnish):
    report = json.loads(run("evaluate @lvq @train --groups voice --folds 2 --json").out)
    model = ss.load(finnish["lvq"])
    expected = ss.cross_validate(model, TRAIN.strings, TRAIN.labels, TRAIN.groups, folds=2)
    assert report["fold_error_rates"] == list(expected.fold_error_rates)


def test_evaluate_measures_a_map(run, finnish):
    report, som = json.loads(run("evaluate @som @test --json").out), ss.load(finnish["som"])
    assert report["quantization_error"] == som.quantization_error(TEST.strings)
    assert report["errors"] == (som.predict_labels(TEST.strings) != TEST.labels).sum()


def test_train_starts_from_a_map_whose_columns_it_takes(run):
    assert run("train @train --from @som --method paper -o tuned.som").status == 0
    assert error_rate(run("evaluate tuned.som @test --json")) < error_rate(
        run("evaluate @som @test --json")
    )


@pytest.mark.parametrize("data", ["", "@train --labels word"])
def test_a_dictionarys_words_need_no_samples(run, data):
    write("more.dict", "ZZZ  ZH ZH ZH OY\nEI  EY\n")
    write("new.txt", "ZH ZH ZH OY\n")
    assert run(f"train {data} --dictionary more.dict -o words.som").status == 0
    assert run("predict words.som new.txt").column("prediction") == ["ZZZ"]


def test_a_map_goes_on_from_a_saved_one(run):
    assert run("map @test --from @som -o more.som").status == 0
    som = ss.load("more.som")
    assert (len(som.prototypes_), som.hits_.sum()) == (42, 1760)


def test_an_interrupted_map_resumes_to_the_same_result(run, finnish, monkeypatch):
    line, save = "map @train --shape 7x6 --checkpoint half -o map.som", Checkpoint.save

    def save_and_stop(checkpoint, path):
        save(checkpoint, path)
        if len(checkpoint.history) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_stop)
        assert run(line).status == 130
    assert "Resuming from half" in run(line).err
    assert ss.load("map.som").prototypes_ == ss.load(finnish["som"]).prototypes_
    assert not Path("half").exists()


def test_average_takes_the_median_or_each_groups_consensus(run):
    write("a.csv", "town,typed,n\nT,TAMPRE,1\nH,HELSNKI,1\nT,TAMPERE,3\nH,HELSINKI,9\nT,TMPERE,1\n")
    assert run("average a.csv --strings typed --weights n").out == "average\nHELSINKI\n"
    for method in ("", "--method mean", "--method set-median", "--metric osa"):
        result = run(f"average a.csv --groups town --weights n {method}")
        assert result.column("town") == ["T", "H"]
        assert result.column("average") == ["TAMPERE", "HELSINKI"]


def test_lookup_gives_the_nearest_entries_from_a_list_or_its_saved_index(run):
    write("words.txt", "left 5\nlift 9\nright 1\n")
    write("typed.txt", "loft\nup\nloft\nrigt\n")
    assert run("lookup words.txt --save words.index").status == 0
    for words in ("words.txt", "words.index"):
        assert run(f"lookup {words} typed.txt -k 2 --max-distance 1").out == (
            "string\tmatch\tdistance\tmatch_2\tdistance_2\n"
            "loft\tlift\t1\tleft\t1\nup\t\t\t\t\nloft\tlift\t1\tleft\t1\nrigt\tright\t1\t\t\n"
        )
    every = run("lookup words.index typed.txt --all --max-distance 1")
    assert every.column("string") == ["loft", "loft", "up", "loft", "loft", "rigt"]
    assert every.column("match") == ["lift", "left", "", "lift", "left", "right"]
    assert run("lookup words.index typed.txt --all --max-distance 0").column("match") == [""] * 4


def test_lookup_in_a_pronunciation_dictionary_gives_words(run):
    write("heard.txt", "S T AO P\n")
    assert run("lookup @dict heard.txt").column("word") == ["stop"]


def test_learned_costs_are_printed_and_change_a_lookup(run):
    write("pairs.csv", "scan,word\nhe11o,hello\nwor1d,world\n1ive,live\nhe1p,help\nhow,how\n")
    write("words.txt", "how\nlow\n")
    write("scans.txt", "1ow\n")
    learned = run("costs pairs.csv --references word -o scans.costs")
    assert (learned.rows[0]["reference"], learned.rows[0]["observed"]) == ("l", "1")
    assert run("costs scans.costs").out == learned.out
    assert run("lookup words.txt scans.txt").column("match") == ["how"]
    assert run("lookup words.txt scans.txt --metric scans.costs").column("match") == ["low"]


@pytest.mark.parametrize("source", ["@train --labels word", "@train --groups word", "@lvq"])
def test_costs_come_from_labels_groups_or_a_recognizer(run, source):
    counts = list(map(float, run(f"costs {source} -k 5").column("count")))
    assert len(counts) == 5
    assert counts == sorted(counts, reverse=True)


def test_export_writes_the_learned_dictionary(run, finnish):
    assert run("export @lvq --format mfa -o words.dict").status == 0
    learned = ss.load(finnish["lvq"]).pronunciations()
    assert read_lexicon("words.dict") == {
        word: [phones for phones, _ in variants] for word, variants in learned.items()
    }
    write("map.dict", run("export @som").out)
    exported = {phones for variants in read_lexicon("map.dict").values() for phones in variants}
    assert set() < exported <= set(ss.load(finnish["som"]).prototypes_)


def test_the_demo_prints_the_papers_table_and_leaves_models_and_pictures(run):
    lines = run("demo -o shown").out.splitlines()
    test_errors = {
        line.split("  ")[0]: float(line.split("%")[1]) for line in lines if line.count("%") > 1
    }
    assert len(test_errors) == 6
    assert test_errors["Median-SOM after LVQ"] < test_errors["Median-SOM"]
    assert test_errors["Median-SOM"] < test_errors["Conventional dictionary"]
    assert Path("shown/map.png").read_bytes().startswith(b"\x89PNG")
    assert len(run("predict shown/commands.som shown/finnish-test.tsv").rows) == 880


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predic", "predict"),
        ("predict @lvq", "name the DATA"),
        ("predict @lvq absent.tsv", "cannot read absent.tsv"),
        ("predict @test @lvq", "not a stringsom model"),
        ("predict @lvq @lvq", "looks like a saved model"),
        ("predict @lvq @test @train", "one file of strings"),
        ("predict @lvq @test --strings heard", "'voice', 'word', 'phones'"),
        ("predict @lvq @test --strings word", "look like characters"),
        ("predict @lvq @test --symbols chars", "made of tokens"),
        ("predict @lvq @test --top 0", "at least 1"),
        ("predict @lvq @test --jobs 0", "number of jobs"),
        ("predict @som @test --explain", "need a recognizer"),
        ("predict letters.som @test", "look like tokens"),
        ("evaluate @lvq words.txt --symbols tokens", "no column 'word'"),
        ("train @train -o a.som", "which column holds the labels?"),
        ("train @train --labels word", "-o FILE"),
        ("train @train --labels word -o absent/a.som", "no folder"),
        ("train @train --labels word --from @lvq -o a.som", "a recognizer, not a map"),
        ("map words.txt -o words.txt", "one of the input files"),
        ("map words.txt -o a.som --checkpoint words.txt", "one of the input files"),
        ("map words.txt -o a.som --shape 13", "such as 13x9"),
        ("map words.txt -o a.som --shape 99999x99999", "limit"),
        ("map words.txt -o a.som --metric hemming", "'levenshtein'"),
        ("lookup words.txt words.txt --save words.txt", "one of the input files"),
        ("lookup @lvq words.txt", "not an index"),
        ("lookup @test words.txt --words entry", "--words"),
        ("lookup @dict words.txt", "--words column_1"),
        ("costs @test", "--references"),
        ("costs @som", "no learned costs"),
        ("export @lvq --format htk", "cmudict"),
        ("demo -o words.txt", "cannot write"),
    ],
)
def test_a_mistake_gives_one_message_and_status_2(run, line, message):
    write("words.txt", "up\ngo\n")
    ss.StringLVQ.from_dictionary({"up": ["up"]}).save("letters.som")
    result = run(line)
    assert (result.status, result.out) == (2, "")
    assert result.err.count("error: ") == 1
    assert message in result.err
    assert Path("words.txt").read_text() == "up\ngo\n"
