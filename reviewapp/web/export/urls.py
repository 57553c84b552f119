from django.urls import path

from reviewapp.web.export import batches, layouts, views

EXPORT = "projects/<slug:slug>/export"

urlpatterns = [
    path(EXPORT, views.page, name="export"),
    path(f"{EXPORT}/batches", batches.close, name="close-batch"),
    path(f"{EXPORT}/batches/<int:number>", batches.download, name="batch"),
    path(f"{EXPORT}/batches/<int:number>/files", batches.files, name="batch-files"),
    path(f"{EXPORT}/layouts", layouts.add, name="add-layout"),
    path(f"{EXPORT}/layouts/<int:layout_id>", layouts.change, name="layout"),
    path(f"{EXPORT}/layouts/<int:layout_id>/next-batch", batches.check, name="next-batch"),
]
