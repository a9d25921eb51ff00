"""Asks firstcome for a coupon, and retries safely. It needs only Python 3's standard library.

    FIRSTCOME_SERVICE_KEY=... python3 claim.py CAMPAIGN USER IDEMPOTENCY_KEY
"""

import http.client
import json
import os
import random
import sys
import time
import urllib.error
import urllib.request

SERVER = os.environ.get("FIRSTCOME_SERVER", "http://127.0.0.1:8080")
SERVICE_KEY = os.environ.get("FIRSTCOME_SERVICE_KEY", "")

MAX_TRIES = 6
# The socket's timeout must outlast the time that a request may wait in line on the server.
WAIT_SECONDS = 10
TIMEOUT_SECONDS = WAIT_SECONDS + 10
# Rather than sleep through a longer Retry-After, claim gives up.
MAX_PAUSE_SECONDS = 60
# The server looks up the idempotency key before it gives any of these, so no earlier try has won a coupon.
REFUSALS = {"sold_out", "limit_reached", "not_open", "paused", "closed", "not_found"}


class Refused(Exception):
    """The user got no coupon. The argument is the reason, such as "sold_out"."""


class Unsettled(Exception):
    """The user may have a coupon. Call claim again later with the same idempotency key."""


def claim(campaign, user, idempotency_key):
    """Returns the coupon. However often it is called with one key, the user gets at most one."""
    request = urllib.request.Request(
        SERVER + "/v1/coupons",
        data=json.dumps({"user": user, "campaigns": [campaign], "wait": f"{WAIT_SECONDS}s"}).encode(),
        headers={
            "Authorization": "Bearer " + SERVICE_KEY,
            "Content-Type": "application/json",
            "Idempotency-Key": idempotency_key,
        },
    )
    for tries in range(1, MAX_TRIES + 1):
        status, body, retry_after = send(request)
        if status == 201:
            return body["coupons"][0]
        code = body.get("code")
        if code in REFUSALS:
            raise Refused(code)
        # A 400, 401, 403 or 422 needs a fix, and says nothing about an earlier try.
        worth_retrying = status == 0 or status == 429 or status >= 500 or code == "busy"
        if not worth_retrying or tries == MAX_TRIES or retry_after > MAX_PAUSE_SECONDS:
            raise Unsettled(body.get("detail", f"status {status}"))
        time.sleep(retry_after + random.uniform(0, 0.25 * 2**tries))


def send(request):
    """Returns the status, the JSON body and Retry-After in seconds. The status is 0 if no whole reply came."""
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            return response.status, json.load(response), 0
    except urllib.error.HTTPError as response:
        with response:
            seconds = response.headers.get("Retry-After", "")
            return response.code, read_problem(response), int(seconds) if seconds.isdecimal() else 0
    except (OSError, http.client.HTTPException, json.JSONDecodeError) as error:
        return 0, {"detail": str(error)}, 0


def read_problem(response):
    """Returns an error's body, or {} if it is not firstcome's, such as a proxy's 502 page."""
    if response.headers.get_content_type() != "application/problem+json":
        return {}
    try:
        return json.load(response)
    except (OSError, http.client.HTTPException, ValueError):
        return {}


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: claim.py CAMPAIGN USER IDEMPOTENCY_KEY")
    try:
        print(claim(*sys.argv[1:])["code"])
    except Refused as refusal:
        sys.exit(f"no coupon: {refusal}")
    except Unsettled as cause:
        sys.exit(f"not settled: {cause}. Run it again with the same key.")
