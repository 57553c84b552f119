from django import template

from reviewapp.web.report import formatting

register = template.Library()
register.filter("shown", formatting.shown)
register.filter("roughly", formatting.roughly)
register.filter("small_share", formatting.small_share)
register.filter("rows_html", formatting.rows_html)
