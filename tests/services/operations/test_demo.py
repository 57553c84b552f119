from types import SimpleNamespace

from django.contrib.auth import authenticate

from reviewapp.models import State
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import Kind
from reviewapp.schema.readings import DocumentText, FieldReading
from reviewapp.services.operations import demo
from reviewapp.services.reporting import report
from reviewapp.services.scoring import pipeline

# It reads every total as 1.00, and is unsure. The true total is the seed.
engine = SimpleNamespace(
    batch_size=lambda kind: 1,
    sample=lambda slug, seed: (f"{seed}.pdf", b"%d" % seed, {"total": f"{seed}.00"}),
    read=lambda kind, files, *options: [Content(DocumentText([], [(1, 1)])) for _ in files],
    predict=lambda content, fields, weights: {
        spec.name: FieldReading("1.00" if spec.name == "total" else None, 0.5) for spec in fields
    },
)


def test_known_values_answer_all_but_a_few_even_after_restarts(invoices, admin, site, settings, rf):
    settings.IS_DEMO = True
    for _ in range(4):
        demo.prepare("a demo password")
        demo.Simulation(engine, items=10).step()
        pipeline.score_waiting(engine, Kind.DOCUMENTS)
    done = invoices.items.filter(state=State.DONE).order_by("id")
    totals = [item.entries.get(field__name="total").value for item in done]
    assert totals == ["0.00", "1.00", "2.00", "3.00"]
    built = report.build(invoices)
    assert (built.totals["backlog"], len(built.rows) > 7) == (6, True)
    site.force_login(authenticate(rf.get("/"), username="admin", password="a demo password"))
    assert "reviewing was simulated" in site.get("/projects/invoices/queue").text
