import csv
import json
import re

from tests.stack.installation import SAMPLES
from worker.synthetic.files import sample_file


def test_the_first_command_makes_the_admin_and_a_token_stands_alone(app):
    del app.environment["REVIEWAPP_ADMIN_PASSWORD"]
    first, second = (app.run("token", "create", "admin") for _ in range(2))
    assert re.fullmatch(r"\S{40,}\n", first.stdout)
    assert "password" in first.stderr
    assert second.stderr == ""
    assert first.stdout.strip() not in str(app.query("SELECT * FROM reviewapp_token"))


def test_score_reads_files_stores_nothing_and_fails_bad_ones_alone(app, tmp_path):
    (broken := tmp_path / "cut-off.pdf").write_bytes(b"%PDF-1.7\n1 0 obj")
    done = app.run("score", "--project", "invoices", broken, SAMPLES / "invoices", status=1)
    failed, *results = map(json.loads, done.stdout.splitlines())
    assert (failed["file"], failed["state"], failed["error"][-1]) == ("cut-off.pdf", "failed", ".")
    with (SAMPLES / "invoices" / "labels.csv").open(encoding="utf-8") as table:
        totals = {row["file"]: row["total"] for row in csv.DictReader(table)}
    assert {result["file"]: result["fields"]["total"]["value"] for result in results} == totals
    assert all(result["state"] == "review" and "id" not in result for result in results)
    assert app.query("SELECT * FROM reviewapp_item") == []


def test_a_pilot_learns_a_new_field_from_labels_and_leaves_the_project_alone(app, tmp_path):
    (folder := tmp_path / "keyed").mkdir()
    truth = {}
    for seed in range(30):
        _, data, values = sample_file("invoices", seed)
        (folder / f"{seed}.pdf").write_bytes(data)
        truth[f"{seed}.pdf"] = values["total"]
    rows = [f"{name},{total}" for name, total in truth.items()]
    (folder / "labels.csv").write_text("\n".join(["file,gross", *rows]))
    app.run("project", "create", "orders", "--kind", "documents", "--field", "gross:amount")

    out = tmp_path / "results.jsonl"
    done = app.run("pilot", "--project", "orders", folder, "--target-error", "0.02", "--out", out)
    results = [json.loads(line) for line in out.read_text().splitlines()]
    assert [result["file"] for result in results] == list(truth)
    assert results[0]["fields"]["gross"]["reasons"][0] == "untrained"
    assert any(
        result["fields"]["gross"]["value"] == truth[result["file"]] for result in results[24:]
    )
    assert {result["fields"]["gross"]["route"] for result in results} == {"audit"}
    assert "Accepted unseen" in done.stdout
    assert app.query("SELECT * FROM reviewapp_item") == []
