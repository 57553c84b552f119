from django.urls import path

from reviewapp.web.review import answering

urlpatterns = [
    path("projects/<slug:slug>/review", answering.review, name="review"),
    path("projects/<slug:slug>/review/hold", answering.renew, name="hold"),
    path("items/<int:item_id>/answer", answering.answer, name="answer"),
    path("items/<int:item_id>/check", answering.check, name="check"),
    path("items/<int:item_id>/pages/<int:number>/words", answering.words, name="words"),
]
