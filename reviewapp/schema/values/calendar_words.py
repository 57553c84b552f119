"""Months and weekdays in English, German, French, Spanish and Dutch, in lower case, unaccented.

Babel has them too, but loading its locales would add 9 MB to every process.
"""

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
MONTHS = {name: number for number, names in enumerate(_MONTHS, 1) for name in names.split()}
WEEKDAYS = frozenset(" ".join(_WEEKDAYS).split())
