"""Receives courierd's webhooks on loopback, and prints each one whose signature holds.

Usage: SECRET=whsec_... python receive.py PORT

It needs only Python. In a real shop, use a Standard Webhooks library in place of verified.
"""

import base64
import hashlib
import hmac
import json
import os
import sys
import time
from email.message import Message
from http.server import BaseHTTPRequestHandler, HTTPServer

TOLERANCE_SECONDS = 300


def verified(secret: str, headers: Message, body: bytes) -> bool:
    """Says whether a request is recent, and signed with the secret."""
    sent = headers.get("webhook-timestamp", "")
    if not sent.isdecimal() or abs(time.time() - int(sent)) > TOLERANCE_SECONDS:
        return False
    key = base64.b64decode(secret.removeprefix("whsec_"))
    signed = f"{headers.get('webhook-id')}.{sent}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(key, signed, hashlib.sha256))
    # During a rotation there is one signature for each secret.
    given = headers.get("webhook-signature", "").encode().split()
    return any(hmac.compare_digest(expected, signature) for signature in given)


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", "0")))
        genuine = verified(os.environ["SECRET"], self.headers, body)
        if genuine:
            event = json.loads(body)
            print("verified", event["type"], event["data"]["reference"], flush=True)
        self.send_response(204 if genuine else 401)
        self.end_headers()


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Receiver).serve_forever()
