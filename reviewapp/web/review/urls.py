from django.urls import path

from reviewapp.web.review import answering, grid, item, queue, teaching, triage

urlpatterns = [
    path("projects/<slug:slug>/queue", queue.queue_page, name="queue"),
    path("projects/<slug:slug>/review", answering.review, name="review"),
    path("projects/<slug:slug>/review/grid", grid.grid_page, name="grid"),
    path("projects/<slug:slug>/review/ahead", answering.ahead),
    path("projects/<slug:slug>/review/hold", answering.renew),
    path("projects/<slug:slug>/review/undo", triage.undo_last),
    path("projects/<slug:slug>/teach/<int:label_id>", teaching.page, name="teach"),
    path("projects/<slug:slug>/teach/<int:label_id>/tag", teaching.tag, name="tag-earlier"),
    path("items/<int:item_id>", item.item_page, name="item"),
    path("items/<int:item_id>/pages/<int:number>/words", answering.words),
    path("items/<int:item_id>/answer", answering.answer),
    path("items/<int:item_id>/check", answering.check),
    path("items/<int:item_id>/tables", answering.check_tables),
    path("items/<int:item_id>/skip", triage.skip),
    path("items/<int:item_id>/reject", triage.reject),
    path("items/<int:item_id>/escalate", triage.escalate),
    path("items/<int:item_id>/move", triage.move),
    path("items/<int:item_id>/split", triage.split, name="split"),
    path("items/<int:item_id>/undo", triage.undo_on_item, name="undo"),
]
