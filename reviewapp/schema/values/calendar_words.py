"""Names of months and weekdays, in lower case and without accents.

Babel has them too, but loading its locales would add 9 MB to every process.
"""

import re
from pathlib import Path

# English, German, French, Spanish and Dutch.
_MONTHS = (
    "january jan januar janner janvier janv enero ene januari",
    "february feb februar fevrier fevr fev febrero februari",
    "march mar marz maerz mrz mars marzo maart mrt",
    "april apr avril avr abril abr",
    "may mai mayo mei",
    "june jun juni juin junio",
    "july jul juli juillet juil julio",
    "august aug aout agosto ago augustus",
    "september sep sept septembre septiembre",
    "october oct oktober okt octobre octubre",
    "november nov novembre noviembre",
    "december dec dezember dez decembre diciembre dic",
)
_WEEKDAYS = (
    "monday mon montag mo lundi lun lunes maandag ma",
    "tuesday tue dienstag di mardi martes dinsdag",  # "mar" is taken as March
    "wednesday wed mittwoch mi mercredi mer miercoles mie woensdag wo",
    "thursday thu donnerstag do jeudi jeu jueves jue donderdag",
    "friday fri freitag fr vendredi ven viernes vie vrijdag vr",
    "saturday sat samstag sa samedi sam sabado sab zaterdag za",
    "sunday sun sonntag so dimanche dim domingo dom zondag zo",
)
_OTHER_MONTHS = Path(__file__).with_name("month_names.txt").read_text("utf-8").split("\n\n")[1:]
COMMON_MONTHS = {name: n for n, names in enumerate(_MONTHS, 1) for name in names.split()}
MONTHS = {name: n for n, names in enumerate(_OTHER_MONTHS, 1) for name in names.split()}
MONTHS |= COMMON_MONTHS
WEEKDAYS = frozenset(" ".join(_WEEKDAYS).split())
# In Croatian these names mean one month earlier than in Polish and Czech. Polish puts no dot after
# the day, and Czech none after the year.
CROATIAN_DATE = re.compile(r"\d\.\s*(?:listopada|lip\b|(?:listopad|lis|srp)\W+\d{4}\.)")
