import pytest
from replacing import Replacing

from stringsom import plots
from stringsom.correction import Change, Correction, CorrectionReport
from stringsom.plots.corrections import page as pages

FIXES = Replacing({"tlie": "the", "zolw": "żółw"})
UNSURE = Correction.of(
    "A wiered word.", [Change(2, 8, "wiered", "weird", 0.6, (("wired", 0.3),), "vocabulary")]
)
CORRECTIONS = [*FIXES.review(["tlie zolw", "Nothing here.", "tlie end"]), UNSURE]


def test_the_diff_is_coloured_or_else_marked():
    diff = plots.text_diff(UNSURE)
    assert diff.plain == "A wiered weird (60%) word."
    styles = {diff.plain[span.start : span.end].strip(): span.style for span in diff.spans}
    assert (styles["wiered"], styles["weird"]) == ("red strike", "bold green")
    assert plots.text_diff(UNSURE, colour=False).plain == "A [-wiered-]{+weird+} (60%) word."
    assert plots.text_diff(CORRECTIONS[1]).plain == ""


def test_the_diff_of_a_long_line_shows_only_the_words_near_changes():
    (correction,) = FIXES.review([" tlie ".join(["word " * 5000] * 3)])
    lines = plots.text_diff(correction, colour=False).plain.split("\n")
    assert [(line[:7], line[-7:], line.count("{+the+}")) for line in lines] == [
        ("… word ", " word …", 1)
    ] * 2
    assert max(map(len, lines)) < 130


def test_a_terminal_obeys_nothing_in_the_diff():
    (correction,) = FIXES.review(["\x1b[2J [red]tlie\u202e"])
    assert (
        plots.text_diff(correction, colour=False).plain == "␛[2J [red][-tlie-]{+the+} (90%)\ufffd"
    )


def shown_lines(page):
    return page.texts(".line p")


def test_the_page_shows_either_text_at_any_confidence(show):
    report = CorrectionReport(errors=1, heard_errors=4, fixed=4, broken=1, words=10)
    page = show(plots.CorrectionPage(CORRECTIONS).html(report))
    assert "4 changes in 4 lines. Word errors went from 40.00% to 10.00%" in page.text("header")
    page.click("label", "Original")
    assert shown_lines(page) == [correction.original for correction in CORRECTIONS]
    page.click("label", "Corrected")
    assert shown_lines(page) == [correction.text for correction in CORRECTIONS]
    page.click("[name=minimum]")  # Its middle is 50.
    page.press(*["Right"] * 20)
    assert shown_lines(page)[-1] == "A wiered word."
    page.click("[name=changed]")
    assert shown_lines(page) == ["the żółw", "the end"]
    assert page.text("[name=shown]") == "3 of 4 changes"


def test_the_page_finds_changes_and_lists_their_readings(show):
    page = show(plots.CorrectionPage(CORRECTIONS).html())
    page.press("p")
    assert page.texts("#readings bdi, #readings span") == [*("weird", "60%", "wired", "30%")]
    page.press("n")
    assert "as heard, 10%" in page.text("#readings")
    page.fill("[name=search]", "THE ZOLW")
    assert len(page.elements(".line")) == 1
    page.click("#commonest button")
    assert page.texts(".line .place") == ["1", "3"]


@pytest.mark.parametrize("text", ["</script><img src=x>", '"><b x="', "$rows &amp; {0}", "<!--"])
def test_text_stays_text_on_the_page(show, text):
    change = Change(0, len(text), text, f"x{text}", 0.5, ((text * 2, 0.1),), "lexicon")
    page = show(plots.CorrectionPage([Correction.of(text * 2, [change])] * 2, title=text).html())
    page.press("n")
    assert (page.driver.title, shown_lines(page)[0]) == (text, f"{text}x{text}{text}")
    assert page.texts("#readings bdi") == [f"x{text}", text * 2]


def test_a_full_page_keeps_changed_lines_first_and_says_so(monkeypatch):
    monkeypatch.setattr(pages, "MAX_UNCHANGED_LINES", 2)
    monkeypatch.setattr(pages, "MAX_PAGE_CHANGES", 3)
    html = plots.CorrectionPage(FIXES.review(["fine"] * 5 + ["tlie"] * 5)).html()
    assert (
        "5 changes in 10 lines. The page has room for 5 of the lines and 3 of the changes" in html
    )
    assert html.count('class="line"') == 5
