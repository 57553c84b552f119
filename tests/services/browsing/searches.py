from urllib.parse import urlencode

from django.http import QueryDict

from reviewapp.services.browsing import filters
from reviewapp.services.browsing.finding import Search


def search(project, **parameters):
    return Search(project, filters.parse(project, QueryDict(urlencode(parameters, doseq=True))))


def found(project, **parameters):
    return [each for ids in search(project, **parameters).ids() for each in ids]
