FROM debian:bookworm-slim

RUN apt-get update \
 && apt-get install -y --no-install-recommends \
    ca-certificates fonts-dejavu-core libexpat1 libgl1 libmimalloc2.0 libseccomp2 libx11-6 python3-venv \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --no-create-home gaugeblock \
 && python3 -m venv /opt/gaugeblock
ENV PATH=/opt/gaugeblock/bin:$PATH PIP_NO_CACHE_DIR=1

# The dependencies have a layer of their own, so that a change to the code rebuilds in seconds.
# build123d's kernel overwrites CadQuery's. Either serves, but only CadQuery's has VTK, so it goes in last.
COPY pyproject.toml constraints.txt /source/
RUN python -c "import tomllib; project = tomllib.load(open('/source/pyproject.toml', 'rb'))['project']; \
extras = project['optional-dependencies']; \
print(*project['dependencies'], *extras['service'], *extras['build123d'], sep='\n')" \
  | pip install --constraint /source/constraints.txt --requirement /dev/stdin \
 && pip install --constraint /source/constraints.txt --force-reinstall --no-deps cadquery-ocp

COPY . /source
RUN touch /source/README.md && pip install --no-deps /source && rm -rf /source

USER 10001
EXPOSE 8000
ENTRYPOINT ["gaugeblock"]
CMD ["serve", "--host", "0.0.0.0"]
