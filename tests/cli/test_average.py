from pathlib import Path

import stringsom as ss

STRAND = "GATTACAGGCTTTAACGTCACCTGAAATCG"
JOBS = ("shop", "farm", "mine")


def test_an_impossible_length_is_marked(run):
    Path("a.tsv").write_text("g\tread\n" + "1\tGATTACA\n" * 3 + "2\tGATTAC\n")
    result = run("average a.tsv --groups g --length 6")
    assert result.column("average") == ["GATTACA", "GATTAC"]
    assert result.column("has_length") == ["0", "1"]
    assert result.column("copies") == ["3", "1"]
    assert "In 1 of 2 groups, the copies rule out a length of 6" in result.err


def test_reads_get_a_consensus_that_tells_one_strand_from_many(run):
    def average(reads):
        Path("a.fasta").write_text("".join(f">{n}\n{read}\n" for n, read in enumerate(reads)))
        return run("average a.fasta").rows[0]

    one = average(ss.garble(STRAND, 20, 0.05, alphabet="ACGT"))
    assert (one["average"], one["agreeing"]) == (STRAND, "20")
    assert float(one["confidence"]) > 0.9
    assert float(average(ss.garble(STRAND, 20, 1.0, alphabet="ACGT"))["confidence"]) < 0.1


def test_sentences_are_averaged_as_words_and_names_as_letters(run):
    Path("a.txt").write_text("We saw the bat run.\nwe saw the car run\nWe saw the cot run.\n")
    for method in ("", "--method median"):
        assert run(f"average a.txt {method}").column("average")[0].split()[3] in (
            "bat",
            "car",
            "cot",
        )
    assert run("average a.txt --symbols chars").column("average") == ["We saw the cat run."]
    Path("a.txt").write_text("Jahn Smith\nJohm Smith\nJon Smith\n")
    assert run("average a.txt").column("average") == ["John Smith"]


def test_the_source_with_the_best_record_settles_a_tie(run):
    rows = []
    for task in range(30):
        last = {"ann": "x", "bob": "x" if task % 2 else "y", "cy": "z" if task % 2 else "x"}
        rows += [f"{task},{who},task {task} ends in {word}" for who, word in last.items()]
    for task, words in enumerate(["pqr", "qrp", "rpq"], 30):
        rows += [f"{task},{who},this one is {word}" for who, word in zip(last, words, strict=True)]
    Path("a.csv").write_text("\n".join(["task,who,text", *rows]))
    result = run("average a.csv --strings text --groups task --sources who")
    assert [text[-1] for text in result.column("average")[-3:]] == ["p", "q", "r"]
    assert "3 sources: ann" in result.err
    assert run("average a.csv --strings text --sources who --method median").status == 2


def test_costs_go_to_a_table_if_the_name_says_so(run):
    Path("a.csv").write_text("read,meant\n" + "he1p,help\n1ow,low\n" * 20)
    assert run("costs a.csv --strings read --references meant -o errors.csv").out == ""
    assert Path("errors.csv").read_text().splitlines()[1].startswith("l,1,")


def test_sequences_of_states_keep_their_length_under_optimal_matching(run):
    rows = [f"{number},school,school,{job},{job},{job}" for number, job in enumerate(JOBS)]
    Path("a.csv").write_text("\n".join(["id,t1,t2,t3,t4,t5", *rows]))
    for option, length in (("", 5), ("--length 4", 4), ("--length any", 2)):
        (average,) = run(f"average a.csv --metric om {option}").column("average")
        assert len(average.split()) == length

    # Between the other two jobs lies the farm.
    matrix = ["school->,0,2,2,2", "shop->,2,0,1,2", "farm->,2,1,0,1", "mine->,2,2,1,0"]
    Path("costs.csv").write_text("\n".join([",school->,shop->,farm->,mine->", *matrix]))
    result = run("average a.csv --metric costs.csv")
    assert result.column("average") == ["school school farm farm farm"]
