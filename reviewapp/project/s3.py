"""Storage in an S3-compatible bucket, which fails as a disk does: with OSError."""

import errno
import io
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import parse_qsl, unquote, urlsplit

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import Storage

CONFIG = Config(
    connect_timeout=5,
    read_timeout=30,
    retries={"mode": "standard", "total_max_attempts": 3},
    # Many servers other than Amazon's refuse the checksums that boto3 adds by default.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
# Without the last, S3 answers "forbidden" when asked for a file that is not there.
PERMISSIONS = "the key needs s3:GetObject, s3:PutObject, s3:DeleteObject and s3:ListBucket"
AT_ONCE = 8


class BucketStorage(Storage):
    """All threads share one client. django-storages makes one for each, at many megabytes."""

    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        self.bucket, self.prefix = parts.hostname, parts.path.strip("/")
        self.client = boto3.Session().client(
            "s3",
            aws_access_key_id=unquote(parts.username or "") or None,
            aws_secret_access_key=unquote(parts.password or "") or None,
            endpoint_url=query.get("endpoint"),
            region_name=query.get("region"),
            config=CONFIG,
        )

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        with _as_os_errors():
            self.client.put_object(**self._place(name), Body=b"".join(content.chunks()))
        return name

    def save_all(self, files: Mapping[str, bytes]) -> None:
        with ThreadPoolExecutor(AT_ONCE) as threads:
            list(threads.map(self._save, files, map(ContentFile, files.values())))

    def _open(self, name: str, mode: str = "rb") -> File:
        with _as_os_errors():
            return File(io.BytesIO(self.client.get_object(**self._place(name))["Body"].read()))

    def exists(self, name: str) -> bool:
        try:
            with _as_os_errors():
                self.client.head_object(**self._place(name))
        except FileNotFoundError:
            return False
        return True

    def delete(self, name: str) -> None:
        with _as_os_errors():
            self.client.delete_object(**self._place(name))

    def _place(self, name: str) -> dict[str, str | None]:
        return {"Bucket": self.bucket, "Key": f"{self.prefix}/{name}".lstrip("/")}


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code = error.response["Error"]["Code"]
        number = errno.ENOENT if code in ("404", "NoSuchKey") else errno.EIO
        advice = f"; {PERMISSIONS}" if code in ("403", "AccessDenied") else ""
        raise OSError(number, f"The bucket answered {code}{advice}") from error
    except BotoCoreError as error:
        raise OSError(errno.EIO, f"The bucket cannot be used ({type(error).__name__})") from error
