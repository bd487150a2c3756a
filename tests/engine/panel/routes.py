"""Calling the panel's routes as the page does."""

import json


def answer(host, route, **params):
    status, body = host.client.fetch("POST", f"/api/handoff/{route}", params)
    assert status == 200
    return json.loads(body)


def ask(host, route, **params):
    answered = answer(host, route, **params)
    assert "error" not in answered, answered
    return answered["value"]
