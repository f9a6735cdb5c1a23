"""Settings, from CITEBUS_* variables and then the YAML file that CITEBUS_CONFIG names."""

import codecs
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from citebus.errors import SetupError

MIB = 1024 * 1024


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError as error:
        raise ValueError(str(error)) from None


Folder = Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())]
Url = Annotated[str, Field(pattern=r"^(https?://.+)?$")]
Port = Annotated[int, Field(ge=0, le=65535)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)


class NatsSettings(Section):
    url: str = ""
    token: SecretStr | None = None
    user: str | None = None
    password: SecretStr | None = None
    # For TLS: the authority of the server's certificate, and this client's own if the server asks for one.
    ca_file: FilePath | None = None
    cert_file: FilePath | None = None
    key_file: FilePath | None = None


class BusSettings(Section):
    capacity: PositiveInt = 64


class TlsSettings(Section):
    cert_file: FilePath | None = None
    key_file: FilePath | None = None
    ca_file: FilePath | None = None

    @model_validator(mode="after")
    def _has_both_halves(self) -> Self:
        if (self.cert_file is None) != (self.key_file is None):
            raise ValueError("cert_file and key_file go together")
        return self


class CatalogSettings(Section):
    url: SecretStr | None = None


class OriginalsSettings(Section):
    location: str = ""
    endpoint_url: Url = ""


class _IndexServer(Section):
    url: Url = ""
    # When off, the next reindex moves back to the embedded index.
    enabled: bool = True
    prefix: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,60}$")] = "citebus"
    shards: PositiveInt = 1
    replicas: NonNegativeInt = 0

    @property
    def is_target(self) -> bool:
        """Whether new generations are made on it."""
        return bool(self.url) and self.enabled


class WeaviateSettings(_IndexServer):
    grpc_url: Url = ""
    api_key: SecretStr | None = None


class OpenSearchSettings(_IndexServer):
    user: str = "admin"
    password: SecretStr | None = None
    ca_file: FilePath | None = None


class LogSettings(Section):
    format: Literal["text", "json"] = "text"
    level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(lambda name: str(name).lower())] = (
        "warning"
    )


class ModelSettings(Section):
    embedding: str = "sentence-transformers/all-MiniLM-L6-v2"
    reranking: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    # Empty for the embedding model.
    intent: str = ""
    reading: str = "deepset/tinyroberta-squad2"
    entailment: str = "cross-encoder/nli-MiniLM2-L6-H768"
    backend: Literal["auto", "onnx", "sentence-transformers"] = "auto"
    query_prompt: str = ""
    passage_prompt: str = ""
    device: str = ""
    batch_size: PositiveInt = 32
    threads: PositiveInt | None = None
    cache_entries: NonNegativeInt = 10_000
    cache_dir: Folder = Field(default_factory=lambda: platformdirs.user_cache_path("citebus"))


class LlmSettings(Section):
    base_url: Url = ""
    model: str = ""
    api_key: SecretStr | None = None
    timeout_seconds: PositiveFloat = 120
    reasoning_effort: str = ""
    # What a model that thinks may spend on that, on top of each call's own limit.
    reasoning_tokens: NonNegativeInt = 4096
    # Whether its replies start with thoughts that only a closing tag ends. Unset, the first reply shows it.
    untagged_reasoning: bool | None = None
    context_tokens: Annotated[int, Field(ge=1024)] | None = None
    extra_body: dict[str, Any] = {}


class IngestSettings(Section):
    workers: PositiveInt = 3
    attempts: PositiveInt = 8
    chunk_tokens: Annotated[int, Field(ge=32)] = 128
    legacy_encoding: Annotated[str, AfterValidator(_encoding)] = "cp1252"
    ocr_languages: Annotated[str, Field(pattern=r"^\w+(\+\w+)*$")] = "eng"


class ScanSettings(Section):
    # The names of the firm's own companies, with semicolons between them.
    party: str = ""


class PipelineSettings(Section):
    enabled_stages: dict[str, bool] = {}
    # These three are for research pipelines.
    stage_timeout_seconds: PositiveFloat = 300
    synthesis_timeout_seconds: PositiveFloat = 600
    continue_on_stage_failure: bool = True


class ProviderSettings(Section):
    # When false, no request can switch it on.
    enabled: bool | None = None
    base_url: Url = ""
    api_key: SecretStr | None = None
    seconds_between_requests: NonNegativeFloat | None = None


ProviderName = Literal["openalex", "semantic_scholar", "arxiv", "crossref", "europe_pmc", "pubmed", "files", "library"]


class ResearchSettings(Section):
    # YAML reads on and off as flags.
    llm_mode: Annotated[
        Literal["auto", "on", "off"], BeforeValidator(lambda mode: {"True": "on", "False": "off"}.get(str(mode), mode))
    ] = "auto"
    providers: dict[ProviderName, ProviderSettings] = {}
    # When false, only the providers that were given a base_url are called.
    public_apis: bool = True
    mailto: str = ""
    request_timeout_seconds: PositiveFloat = 20
    attempts: PositiveInt = 3
    cache_hours: NonNegativeFloat = 24


class GroupSettings(Section):
    role: Literal["reader", "editor", "admin"] = "reader"
    # Such as "legal,hr:confidential".
    grants: list[str] = []


class OidcSettings(Section):
    issuer: Url = ""
    client_id: str = ""
    client_secret: SecretStr | None = None
    scopes: str = "openid profile offline_access"
    # Of the access tokens that programs may send. With none, no such token is taken.
    audience: str = ""
    groups_claim: str = "groups"
    groups: dict[str, GroupSettings] = {}
    session_hours: PositiveFloat = 12
    recheck_minutes: PositiveFloat = 15
    ca_file: FilePath | None = None

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if self.issuer and not (self.client_id or self.audience):
            raise ValueError("an issuer needs a client_id, an audience or both")
        return self


class SourceSettings(Section):
    # The folders and s3:// prefixes under which a connection's source may lie, with semicolons between them.
    roots: Annotated[str, BeforeValidator(lambda roots: ";".join(roots) if isinstance(roots, list) else roots)] = ""
    endpoint_url: Url = ""


class RunSettings(Section):
    retention_days: NonNegativeFloat = 30
    take_over: bool = True


class Limits(Section):
    file_bytes: PositiveInt = 100 * MIB
    attachment_bytes: PositiveInt = 1024 * MIB
    unpacked_bytes: PositiveInt = 1024 * MIB
    parse_seconds: PositiveFloat = 600
    parse_memory_bytes: PositiveInt = 2048 * MIB
    pages: PositiveInt = 5_000
    chunks: PositiveInt = 50_000
    metadata_bytes: PositiveInt = 8_192
    question_characters: PositiveInt = 8_000
    history_turns: PositiveInt = 100
    top_k: PositiveInt = 100
    candidates: Annotated[int, Field(ge=1, le=500)] = 500
    filter_bytes: PositiveInt = 8_192
    # Each level can be two messages deep, and protobuf parses no deeper than a hundred.
    filter_levels: Annotated[int, Field(ge=1, le=32)] = 32
    pipeline_nodes: PositiveInt = 200
    pipeline_edges: PositiveInt = 1_000
    definition_bytes: PositiveInt = MIB
    reference_bytes: PositiveInt = 50 * MIB
    reference_records: PositiveInt = 100_000
    requests_per_second: PositiveFloat = 1_000


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CITEBUS_", env_nested_delimiter="__", env_ignore_empty=True)

    data_dir: Folder = Field(default_factory=lambda: platformdirs.user_data_path("citebus"))
    host: str = "127.0.0.1"
    grpc_port: Port = 50051
    http_port: Port = 8765
    monitor_port: Port | None = None
    trace_url: Url = ""
    # Where browsers and programs reach the HTTP port, if that is behind a proxy.
    public_url: Url = ""
    drain_seconds: NonNegativeFloat = 25
    admin_key: Annotated[SecretStr, Field(min_length=16)] | None = None
    address: str = ""
    api_key: SecretStr | None = None
    tls: TlsSettings = TlsSettings()
    nats: NatsSettings = NatsSettings()
    bus: BusSettings = BusSettings()
    log: LogSettings = LogSettings()
    catalog: CatalogSettings = CatalogSettings()
    originals: OriginalsSettings = OriginalsSettings()
    weaviate: WeaviateSettings = WeaviateSettings()
    opensearch: OpenSearchSettings = OpenSearchSettings()
    models: ModelSettings = Field(default_factory=ModelSettings)
    llm: LlmSettings = LlmSettings()
    ingest: IngestSettings = IngestSettings()
    scan: ScanSettings = ScanSettings()
    pipeline: PipelineSettings = PipelineSettings()
    research: ResearchSettings = ResearchSettings()
    oidc: OidcSettings = OidcSettings()
    sources: SourceSettings = SourceSettings()
    runs: RunSettings = RunSettings()
    limits: Limits = Limits()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # The file's values arrive as arguments, and the environment beats them.
        return env_settings, init_settings


def load_settings() -> Settings:
    try:
        return Settings(**_read_file(os.environ.get("CITEBUS_CONFIG", "")))
    except ValidationError as error:
        first = error.errors()[0]
        name = "CITEBUS_" + "__".join(map(str, first["loc"])).upper()
        problem = "there is no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise SetupError(f"The setting {name} is wrong: {problem}.") from None
    except SettingsError as error:
        raise SetupError(f"A setting is wrong: {error}.") from None


def _read_file(name: str) -> dict[str, Any]:
    if not name:
        return {}
    try:
        values = yaml.safe_load(Path(name).read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise SetupError(f"The settings file {name} cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(values, dict):
        raise SetupError(f"The settings file {name} must hold 'name: value' pairs.")
    return {str(key): value for key, value in values.items() if value is not None}
