"""An emulated AWS account: Bedrock Agents on loopback, S3 in moto, and Lambda functions in this process."""

import os
import secrets
from typing import Any

import boto3
import botocore.session
from botocore.awsrequest import AWSPreparedRequest
from botocore.config import Config
from moto.core.botocore_stubber import BotocoreStubber

from .._internal.loopback import serve_on_loopback
from ..errors import CourseError
from ..llm.endpoint import endpoint
from .actions import LambdaHandler
from .font import FONT
from .handler import build_app
from .service import ACCOUNT, REGION, ROLE_ARN, AgentService


class LocalAws:
    """`session` is a real boto3 session. It has dummy credentials, and ignores the user's AWS settings."""

    role_arn = ROLE_ARN

    def __init__(self) -> None:
        access_key = secrets.token_hex()
        self._functions: dict[str, LambdaHandler] = {}
        self.endpoint_url = serve_on_loopback(AgentService(access_key, self._functions).app)
        self._moto = BotocoreStubber()
        self._moto.enabled = True

        unset, null_file = (None, None, None, None), (None, None, os.devnull, None)
        core_session = botocore.session.Session(
            {"profile": unset, "config_file": null_file, "credentials_file": null_file}
        )
        core_session.set_default_client_config(
            Config(
                defaults_mode="legacy",  # "auto" would query the instance metadata service
                ignore_configured_endpoint_urls=True,
                proxies={},
                read_timeout=endpoint().timeout,
                retries={"total_max_attempts": 1},
            )
        )
        core_session.register("before-send", self._route_request)
        self.session = boto3.Session(access_key, "dummy", region_name=REGION, botocore_session=core_session)

    def add_function(self, name: str, function: LambdaHandler) -> str:
        """Register `function` as a Lambda function, and return the ARN for an action group's executor."""
        arn = f"arn:aws:lambda:{REGION}:{ACCOUNT}:function:{name}"
        self._functions[arn] = function
        return arn

    def report_function(self, bucket: str) -> LambdaHandler:
        """The handler of handler.py, storing into a bucket of this account."""
        s3 = self.session.client("s3")
        return build_app(lambda key, content: s3.put_object(Bucket=bucket, Key=key, Body=content), FONT).resolve

    def _route_request(self, event_name: str, request: AWSPreparedRequest, **kwargs: Any) -> Any:
        if request.url.startswith(f"{self.endpoint_url}/"):
            return None
        if event_name.startswith("before-send.s3.") and (reply := self._moto(event_name, request, **kwargs)):
            return reply
        raise CourseError(
            "This session reaches only S3 in moto, and Bedrock Agents with endpoint_url=aws.endpoint_url."
        )
