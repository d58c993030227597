# One image for every role: docker build -t marlwire:0.1.0 .

# The libraries, at the versions that are tested. A change to the source leaves this stage cached.
FROM python:3.11-slim AS libraries
# A folder or page of wheels with torch's CPU build. Without it, uv fetches that build.
ARG PIP_FIND_LINKS
ENV PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
COPY requirements.txt pyproject.toml ./
RUN python -m venv /opt/venv && torch=$(grep '^torch==' requirements.txt) && \
    if [ -n "$PIP_FIND_LINKS" ]; then pip install -q --no-deps --no-index "$torch+cpu"; \
    else pip install -q uv && uv pip install -q -p /opt/venv --no-cache --compile-bytecode --torch-backend cpu \
      --no-deps "$torch" && pip uninstall -qy uv; fi && \
    python -c "import tomllib; print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
      > wanted.txt && \
    pip install -q -c requirements.txt -r wanted.txt

FROM python:3.11-slim AS wheel
WORKDIR /src
COPY pyproject.toml README.md ./
COPY clients/python clients/python
COPY envs envs
COPY services services
RUN pip wheel -q --no-cache-dir --no-deps --wheel-dir /wheel .

FROM python:3.11-slim
COPY --from=libraries /opt/venv /opt/venv
ENV PATH=/opt/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PYTHONUNBUFFERED=1 HOME=/tmp
COPY --from=wheel /wheel /wheel
# 1 adds the games harvest-rgb and scissors.
ARG MELTINGPOT=0
RUN pip install -q --no-deps /wheel/*.whl && \
    if [ "$MELTINGPOT" = 1 ]; then python -m marlwire_envs.meltingpot.install; fi
USER 10001:10001
WORKDIR /tmp
ENTRYPOINT ["marlwire"]
