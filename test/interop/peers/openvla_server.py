"""A server of ours on OpenVLA's wire, with the libraries that the real one uses."""

from typing import Any

import json_numpy
import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse
from steady_policy import answer, flags

json_numpy.patch()
app = FastAPI()


@app.post("/act")
def act(payload: dict[str, Any]) -> JSONResponse:
    try:
        return JSONResponse(answer(payload, 1)[0])
    except ValueError:
        return JSONResponse("error")


arguments = flags().parse_args()
uvicorn.run(app, host=arguments.host, port=arguments.port)
