"""Every setting, each read from a `LABELGAP_*` variable. docs/settings.md describes them."""

import os
from pathlib import Path
from typing import Literal

from dotenv import set_key
from platformdirs import user_data_path
from pydantic import Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from labelgap.core.errors import BadInput

# The file in the home that `save_setting` writes. Environment variables override it.
SAVED_FILE = "settings.env"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="LABELGAP_", env_ignore_empty=True, frozen=True, extra="ignore"
    )

    home: Path = Field(default_factory=lambda: user_data_path("labelgap"))
    offline: bool = False
    workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1)
    dask_address: str | None = None
    database_url: SecretStr | None = None
    log_requests: bool = False
    relation: Literal["reader", "kernel", "cooccurrence"] = "reader"
    # A folder of dictionaries, or the name of a shipped one, for subjects other than drugs.
    domain: str | None = None

    # An OpenAI-compatible endpoint to be the second reader, once it has passed the gate.
    second_reader_url: str | None = None
    second_reader_model: str | None = None
    second_reader_key: SecretStr | None = None
    second_reader_seconds: float = Field(default=300, gt=0)

    fresh_hours: float = Field(default=24, ge=0)
    wait_seconds: float = Field(default=60, ge=0)
    # How often a server checks each watched drug. 0 leaves it to requests and commands.
    watch_hours: float = Field(default=24, ge=0, le=24 * 366)
    label_days: float = Field(default=30, ge=0)
    medlineplus_compare: bool = False

    timeout_seconds: float = Field(default=20, gt=0)
    retry_wait_seconds: float = Field(default=0.5, ge=0)
    contact_email: str | None = None

    pubmed_url: str = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
    pubmed_key: SecretStr | None = None
    europepmc_url: str = "https://www.ebi.ac.uk/europepmc/webservices/rest"
    openfda_url: str = "https://api.fda.gov"
    openfda_key: SecretStr | None = None
    dailymed_url: str = "https://dailymed.nlm.nih.gov/dailymed"
    medlineplus_url: str = "https://connect.medlineplus.gov/service"
    drugsatfda_url: str = "https://www.fda.gov/media/89850/download"
    ndc_url: str = "https://www.accessdata.fda.gov/cder/ndctext.zip"

    brave_url: str = "https://api.search.brave.com/res/v1"
    brave_key: SecretStr | None = None
    searxng_url: str | None = None
    serpapi_url: str = "https://serpapi.com"
    serpapi_key: SecretStr | None = None
    ddgs: bool | None = None
    # Comma-separated hosts that the fetcher may visit although their addresses are not public.
    trusted_hosts: str = ""
    # Set if the proxy itself refuses private addresses. Host names then go to it unchecked.
    proxy_blocks_private: bool = False
    # Comma-separated names that the server answers to besides localhost. Accounts are then required.
    allowed_hosts: str = ""


def load_settings() -> Settings:
    try:
        return Settings(_env_file=Settings().home / SAVED_FILE)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(f"LABELGAP_{str(first['loc'][0]).upper()} is not valid: {first['msg']}.") from None


def save_setting(settings: Settings, name: str, value: str) -> None:
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (settings.home / SAVED_FILE).touch(mode=0o600)
    set_key(settings.home / SAVED_FILE, f"LABELGAP_{name.upper()}", value)
