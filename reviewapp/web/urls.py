from django.urls import include, path

from reviewapp.api.root import api
from reviewapp.web import home

handler500 = "reviewapp.web.operations.server_error"
urlpatterns = [
    path("", home.home, name="home"),
    path("healthz", home.health),
    path("api/", api.urls),
    path("", include("reviewapp.web.sign_in")),
    path("", include("reviewapp.web.submissions")),
    path("", include("reviewapp.web.intake")),
    path("", include("reviewapp.web.labelled")),
    path("", include("reviewapp.web.stored")),
    path("", include("reviewapp.web.review.urls")),
    path("", include("reviewapp.web.browse.views")),
    path("", include("reviewapp.web.tuning.views")),
    path("", include("reviewapp.web.learning")),
    path("", include("reviewapp.web.projects")),
    path("", include("reviewapp.web.fields")),
    path("", include("reviewapp.web.vendors.views")),
    path("", include("reviewapp.web.report.views")),
    path("", include("reviewapp.web.export.urls")),
    path("", include("reviewapp.web.settings.views")),
    path("", include("reviewapp.web.logbooks.views")),
    path("", include("reviewapp.web.deletion")),
    path("", include("reviewapp.web.people")),
]
