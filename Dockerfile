FROM python:3.11-slim-bookworm

WORKDIR /src
COPY requirements*.txt ./
RUN pip install --no-cache-dir -r requirements.txt -r requirements-postgresql.txt -r requirements-s3.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

RUN useradd --create-home reviewapp && install -d -o reviewapp -m 700 /data /models
USER reviewapp
WORKDIR /data
ENV REVIEWAPP_DATA_DIR=/data REVIEWAPP_MODEL_DIR=/models
VOLUME ["/data", "/models"]
EXPOSE 8000
ENTRYPOINT ["reviewapp"]
CMD ["up", "--host", "0.0.0.0"]
