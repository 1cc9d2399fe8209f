FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 \
    MALLOC_ARENA_MAX=2

COPY requirements /src/requirements
RUN pip install --no-deps -r /src/requirements/base.txt -r /src/requirements/s3.txt
COPY . /src
RUN pip install --no-deps /src && rm -r /src

# The folders exist in the image so that volumes mounted on them belong to this user.
RUN useradd --create-home --uid 10001 depthaware \
    && install -d -o depthaware -g depthaware -m 700 /data /data/uploads /home/depthaware/.cache
USER 10001
WORKDIR /home/depthaware
ENV DEPTHAWARE_HOME=/data

EXPOSE 8000
ENTRYPOINT ["depthaware"]
CMD ["web", "--host", "0.0.0.0"]
