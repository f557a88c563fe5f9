from playwright.sync_api import expect

from tests.support.synthetic import cohort, dataset, made_up, write


def test_upload_run_and_open_the_result_elsewhere_after_a_restart(person, server, tmp_path):
    first = person().open().upload(*write(made_up(shift=3), tmp_path))
    assert first.answer == "This data set has 30 samples, 200 genes and 2 classes."
    first.follow("Compare classifiers").type("Genes", "10").press("Run")
    answer, address = first.answer, first.page.url
    assert "did best" in answer
    assert first.page.locator(".boxlayer path.box").count() == 10
    server.stop(kill=True)
    server.start()
    second = person().open(address)
    assert second.answer == answer
    expect(second.page.get_by_label("Genes", exact=True)).to_have_value("10")


def test_every_page_and_tab_with_real_data(person):
    someone = person().open().press("Run the paper's study: Leukemia")
    buttons = {"Verdict": "Run", "Gene pairs": "Search", "Error estimators": "Run", "Predict": "Train and predict"}
    buttons |= {"Signature": "Find a signature", "Summary": "Analyse"}
    unlabelled = """[...document.querySelectorAll('input:not([type=hidden]), textarea, button, [role=slider]')]
        .filter((e) => e.offsetParent && e.tabIndex >= 0 && !e.closest('.ag-root-wrapper'))
        .filter((e) => !(e.labels?.length || e.ariaLabel || e.innerText)).map((e) => e.outerHTML)"""
    for page in someone.page.locator("#pages a").all_inner_texts():
        someone.follow(page)
        if page in buttons:
            someone.press(buttons[page])
        for tab in someone.page.locator(".tabs a").all_inner_texts() or [None]:
            if tab:
                someone.follow(tab)
            if page == "Simulations":
                someone.press("Simulate")
            assert someone.answer
            assert not someone.page.get_by_role("alert").filter(has_text="That did not work").count()
            assert (
                page in ("Data", "Runs", "Predict") or tab == "Rule" or someone.page.locator(".js-plotly-plot").count()
            )
            assert someone.page.evaluate(unlabelled) == []


def test_reload_back_and_forward_show_what_the_url_says(person):
    someone = person().open("genes?data=leukemia&view=heatmap")
    slider = someone.page.get_by_role("slider", name="Number of genes")
    slider.press("ArrowRight")
    slider.press("ArrowRight")
    expect(someone.page.get_by_role("heading", name="The best 42 genes")).to_be_visible()
    expect(slider).to_be_focused()
    someone.follow("Correlations")
    assert "best 42" in someone.answer
    someone.choose("Class column", "class3")
    someone.page.reload()
    assert "ALL-T" in someone.settle().body
    someone.page.go_back()
    someone.page.go_back()
    expect(someone.page.get_by_role("heading", name="The best 42 genes")).to_be_visible()
    expect(someone.page).to_have_title("Genes · microdash")
    someone.page.go_forward()
    expect(someone.page).to_have_title("Correlations · microdash")


def test_two_people_work_on_different_data_sets_at_once(person):
    people = {"lymphoma": person().open("compare?data=lymphoma"), "nci60": person().open("compare?data=nci60")}
    for someone in people.values():
        someone.page.get_by_role("button", name="Run").first.click()
    for someone, own, other in zip(people.values(), ("DLBCL", "RENAL"), ("RENAL", "DLBCL"), strict=True):
        body = someone.settle().follow("Samples").body
        assert own in body
        assert other not in body


def test_searching_and_clicking_pick_genes_and_samples(person):
    someone = person().open("genes?data=leukemia&label=class")
    search = someone.page.get_by_label("Find a gene")
    search.press_sequentially("zyx")
    expect(someone.page.get_by_role("heading", name="X95735_at (rank 5)")).to_be_visible()
    someone.page.keyboard.type("in")
    expect(search).to_have_value("zyxin")
    someone.open().press("Run the paper's study: Leukemia").follow("Samples")
    someone.page.get_by_role("gridcell", name="67", exact=True).press("Enter")
    expect(someone.page.get_by_role("heading", name="What 67 was called")).to_be_visible()
    someone.open(someone.page.url).page.locator(".scatterlayer .point").first.click(force=True)
    expect(someone.page.get_by_role("heading", name="Annotation of 1", exact=True)).to_be_visible()


def test_downloads_links_and_the_offline_report(person, tmp_path):
    someone = person().open().press("Run the paper's study: Lymphoma")
    assert someone.download("button", "Test errors as SVG").startswith(b"<svg")
    assert someone.download("button", "Test errors as PNG").startswith(b"\x89PNG")
    assert b"Diagonal LDA" in someone.download("link", "as CSV")
    someone.press("Copy link")
    expect(someone.page.get_by_role("status")).to_contain_text("this computer only")
    assert someone.page.evaluate("navigator.clipboard.readText()") == someone.page.url
    (tmp_path / "report.html").write_bytes(someone.download("link", "Download report"))
    someone.context.set_offline(True)
    someone.page.goto((tmp_path / "report.html").as_uri())
    expect(someone.page.locator(".boxlayer path.box")).to_have_count(9)
    expect(someone.page.locator("pre")).to_contain_text("microdash compare lymphoma")


def test_a_running_search_shows_progress_and_cancels_from_the_keyboard(person):
    someone = person().open("pairs?data=nci60&size=3&candidates=3000")
    assert "on this computer" in someone.body
    someone.page.get_by_role("button", name="Search").first.click()
    cancel = someone.page.get_by_role("button", name="Cancel")
    expect(someone.page.get_by_text("left", exact=False)).to_be_visible()
    cancel.focus()
    for _ in range(3):  # redraws must leave the focus where it is
        someone.page.wait_for_event("requestfinished")
    someone.page.keyboard.press("Enter")
    expect(someone.page.locator(".lead")).to_have_text("This run was cancelled.")


def test_a_bad_file_names_its_cause_and_names_stay_text(person, tmp_path):
    (tmp_path / "bad.csv").write_text("gene,a,b,c\n" + "".join(f"g{i},1,2,3\n" for i in range(9)) + "g9,1,oops,3\n")
    assert "holds 'oops'" in person().open().upload(tmp_path / "bad.csv").body
    markup = "<img src=x onerror=alert(1)>"
    someone = (
        person().open().upload(*write(dataset(made_up().values, ["<a href='x'>A</a>"] * 15 + [markup] * 15), tmp_path))
    )
    for page in ("Correlations", "Genes"):
        assert not someone.follow(page).page.locator("#body img, #body svg a").count()
    expect(someone.page.get_by_role("gridcell", name=markup).first).to_be_visible()


def test_rename_group_predict_and_delete(person, tmp_path):
    someone = person().open().upload(*write(made_up((3, 3), shift=3, seed=5), tmp_path))
    someone.follow("All data sets").follow("Rename").type("New name", "March biopsies").press("Save name")
    someone.upload(*write(made_up(shift=3, seed=6), tmp_path)).press("Keep together")
    assert "Kept together" in someone.body
    someone.follow("Predict").type("Genes", "10").choose("Samples to call", "March biopsies").press(
        "Train and validate"
    )
    assert "wrong for 0 of 6" in someone.answer
    assert someone.download("link", "Download model").startswith(b"PK")
    someone.follow("Data").follow("Delete")
    assert "by class, in March biopsies" in someone.body
    assert "in March biopsies" not in someone.press("Delete for good").follow("Runs").body


def test_two_cohorts_go_from_upload_to_a_shared_validation(person, tmp_path):
    files = {}
    for platform, names in (("array", ("normal", "tumor")), ("sequencing", ("N", "T"))):
        data, folder = cohort(platform, names=names), tmp_path / platform
        folder.mkdir()
        matrix, sheet = write(data, folder)
        data.genes.to_csv(folder / "genes.csv")
        files[platform] = matrix.rename(folder / f"{platform}.csv"), sheet, folder / "genes.csv"
    someone = person().open().upload(*files["array"]).follow("Predict")
    assert someone.answer.startswith("Upload another cohort")
    someone.upload(*files["sequencing"])
    assert "'N', 'T' where the model has 'normal', 'tumor'" in someone.press("Train and validate").body
    someone.type("Same classes", "N=normal\nT=tumor").press("Train and validate")
    answer = someone.answer
    assert answer.startswith("The balanced error is")
    (tmp_path / "model.npz").write_bytes(someone.download("link", "Download model"))
    assert someone.follow("Genes").follow("Predict").answer == answer
    guest = person()
    guest.page.goto(
        guest.url
        + someone.press("Share")
        .press("Make the link")
        .page.get_by_role("link", name="Open shared")
        .get_attribute("href")[1:]
    )
    assert guest.answer == answer
    expect(guest.page.get_by_role("heading", name="Validation: array, by class, in sequencing")).to_be_visible()
    expect(guest.page.locator(".js-plotly-plot")).to_have_count(4)

    assert "not a microdash model" in someone.follow("Use a saved model").drop("model", files["array"][1]).body
    someone.drop("model", tmp_path / "model.npz").press("Call the samples")
    assert someone.answer.startswith(answer[answer.index("60 samples") :])
    assert "Prediction: sequencing, by model.npz" in someone.follow("Runs").body


def test_a_data_set_is_found_by_typing_part_of_its_name(person):
    someone = person().open("genes?data=leukemia")
    someone.page.get_by_role("textbox", name="Data set", exact=True).fill("lymph")
    expect(someone.page.get_by_role("option")).to_have_count(1)
    someone.page.get_by_role("option", name="Lymphoma").click()
    expect(someone.page.locator(".lead")).to_contain_text("of 4,026 genes")
