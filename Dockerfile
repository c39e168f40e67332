FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/labelgap \
    && /opt/labelgap/bin/pip install --no-cache-dir --constraint /source/constraints.txt '/source[postgres,dask]'

FROM python:3.11-slim
COPY --from=build /opt/labelgap /opt/labelgap
RUN useradd --uid 10001 --create-home labelgap && install -d -o labelgap -m 700 /data
ENV PATH=/opt/labelgap/bin:$PATH LABELGAP_HOME=/data
USER labelgap
VOLUME /data
EXPOSE 8000
# The check must not go through a proxy that is set for the outside services.
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/ready', timeout=4)"]
ENTRYPOINT ["labelgap"]
# A published port reaches only this address, so the server starts once `user add` has made an account.
CMD ["serve", "--host", "0.0.0.0"]
