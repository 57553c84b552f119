from typing import Any

from ninja import NinjaAPI
from ninja.errors import ValidationError

from reviewapp.api import errors, items, layouts, lists, operations, results, sight
from reviewapp.api.access import TokenAuth
from reviewapp.services.common.errors import Refused

ANY_ERROR = {
    "description": "Any other error",
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}},
}


class Api(NinjaAPI):
    def get_openapi_schema(self, **options: Any) -> Any:
        schema = super().get_openapi_schema(**options)
        for methods in schema["paths"].values():
            for operation in methods.values():
                operation["responses"]["default"] = ANY_ERROR
        return schema


api = Api(
    title="reviewapp",
    description="Send files and collect their final values. `token create USERNAME` makes a token.",
    auth=TokenAuth(),
)
api.add_router("", items.router)
api.add_router("", results.router)
api.add_router("", sight.router)
api.add_router("", layouts.router)
api.add_router("", lists.router)
api.add_router("", operations.router)
api.exception_handler(Refused)(errors.refused)
api.exception_handler(ValidationError)(errors.invalid)
