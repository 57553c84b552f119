"""The 125 columns of a DATEV booking batch, format version 13, in order."""

# A leading " marks a text column, whose cells are always quoted.
_FIRST = (
    'Umsatz (ohne Soll/Haben-Kz);"Soll/Haben-Kennzeichen;"WKZ Umsatz;Kurs;Basis-Umsatz;'
    '"WKZ Basis-Umsatz;Konto;Gegenkonto (ohne BU-Schlüssel);"BU-Schlüssel;Belegdatum;'
    '"Belegfeld 1;"Belegfeld 2;Skonto;"Buchungstext;Postensperre;"Diverse Adressnummer;'
    'Geschäftspartnerbank;Sachverhalt;Zinssperre;"Beleglink'
)
_MIDDLE = (
    '"KOST1 - Kostenstelle;"KOST2 - Kostenstelle;Kost-Menge;"EU-Land u. UStID (Bestimmung);'
    'EU-Steuersatz (Bestimmung);"Abw. Versteuerungsart;Sachverhalt L+L;Funktionsergänzung L+L;'
    "BU 49 Hauptfunktionstyp;BU 49 Hauptfunktionsnummer;BU 49 Funktionsergänzung"
)
_LAST = (
    'Stück;Gewicht;Zahlweise;"Forderungsart;Veranlagungsjahr;Zugeordnete Fälligkeit;Skontotyp;'
    '"Auftragsnummer;"Buchungstyp;USt-Schlüssel (Anzahlungen);"EU-Land (Anzahlungen);'
    "Sachverhalt L+L (Anzahlungen);EU-Steuersatz (Anzahlungen);Erlöskonto (Anzahlungen);"
    '"Herkunft-Kz;"Buchungs GUID;KOST-Datum;"SEPA-Mandatsreferenz;Skontosperre;'
    '"Gesellschaftername;Beteiligtennummer;"Identifikationsnummer;"Zeichnernummer;'
    'Postensperre bis;"Bezeichnung SoBil-Sachverhalt;Kennzeichen SoBil-Buchung;Festschreibung;'
    'Leistungsdatum;Datum Zuord. Steuerperiode;Fälligkeit;"Generalumkehr (GU);Steuersatz;"Land;'
    '"Abrechnungsreferenz;BVV-Position;"EU-Land u. UStID (Ursprung);EU-Steuersatz (Ursprung);'
    "Abw. Skontokonto"
)
_ALL = [
    _FIRST,
    *(f'"Beleginfo - Art {n};"Beleginfo - Inhalt {n}' for n in range(1, 9)),
    _MIDDLE,
    *(f'"Zusatzinformation - Art {n};"Zusatzinformation- Inhalt {n}' for n in range(1, 21)),
    _LAST,
]
IS_TEXT = {each.lstrip('"'): each.startswith('"') for each in ";".join(_ALL).split(";")}
