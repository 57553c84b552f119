from django import template

from reviewapp.web.report import formatting

register = template.Library()
register.filter("shown", formatting.shown)
register.filter("rows_html", formatting.rows_html)
