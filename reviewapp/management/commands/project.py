import re
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.db import transaction

from reviewapp.management.base import AppCommand
from reviewapp.schema.architectures import ARCHITECTURES, DEFAULT
from reviewapp.schema.builtin import BUILTIN_PROJECTS
from reviewapp.schema.fields import FIELD_TYPES, FieldSpec, FieldType, Kind
from reviewapp.services.coding import choice_lists
from reviewapp.services.projects import columns, definitions

FIELD = re.compile(
    r"(?P<name>[^:]*):(?P<type>[^:(]*)(?:\((?P<listed>[^)]*)\))?(?::(?P<definition>.*))?", re.S
)
TYPES = (
    f"{', '.join(FIELD_TYPES)}; a table's own columns go like this: table({columns.EXAMPLE}), "
    "and a list like this: choice(4930 Office supplies, 4940 Books)"
)


class Command(AppCommand):
    help = "Create a project, or add fields to one."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("action", choices=["create", "add-field"])
        parser.add_argument("slug")
        parser.add_argument("--kind", choices=[kind.value for kind in Kind], default="documents")
        parser.add_argument("--name", default="")
        parser.add_argument("--model", choices=ARCHITECTURES, default=DEFAULT, help="for create")
        parser.add_argument(
            "--field",
            dest="fields",
            action="extend",
            nargs="+",
            default=[],
            metavar="NAME:TYPE[:DEFINITION]",
            help=f"types: {TYPES}",
        )

    @transaction.atomic
    def handle(self, *args: Any, action: str, slug: str, fields: list[str], **options: Any) -> None:
        specs = [parse_field(text) for text in fields]
        if action == "create" and not specs and slug in BUILTIN_PROJECTS:
            definitions.create_builtin(slug)
        elif not specs:
            raise CommandError("Give at least one --field.")
        elif action == "create":
            definitions.create(
                slug, Kind(options["kind"]), specs, options["name"], options["model"]
            )
        else:
            for spec in specs:
                definitions.add_field(self.project(slug), spec)
        for spec in specs:
            builtin = definitions.builtin_like(spec.name) if spec.type != FieldType.LABEL else None
            if builtin and (builtin.name, builtin.type) != (spec.name, spec.type):
                self.say(
                    f"“{spec.name}” has to be learned from answers. "
                    f"The built-in field is {builtin.name}:{builtin.type}."
                )
        self.say(f"{slug} has {', '.join(map(str, self.project(slug).fields.all()))}.")


def parse_field(text: str) -> FieldSpec:
    parts = FIELD.fullmatch(text)
    if not parts or (type_name := parts["type"].strip().lower()) not in FIELD_TYPES:
        raise CommandError(f"“{text}” must be NAME:TYPE, with one of {TYPES}.")
    spec = FieldSpec(parts["name"], FieldType(type_name), parts["definition"] or "")
    listed = parts["listed"] or ""
    if spec.type == FieldType.CHOICE:
        return replace(spec, choices=choice_lists.pasted(listed.replace(",", "\n")))
    return replace(spec, columns=columns.parse(listed))
