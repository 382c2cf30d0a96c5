"""Whom to trust over TLS, and which failures no retry would mend."""

import functools
import os
import ssl

import httpx

from gaugeblock.errors import TlsError

_VARIABLES = {"SSL_CERT_FILE": "cafile", "SSL_CERT_DIR": "capath"}
_NOT_TLS = "it does not speak TLS on this port. Try http://"
_NO_COMMON_VERSION = "it shares no version of TLS with this machine"
# By OpenSSL's name for each. Any other failure may be a connection that broke, and so may pass.
_LASTING = {
    "WRONG_VERSION_NUMBER": _NOT_TLS,
    "UNSUPPORTED_PROTOCOL": _NO_COMMON_VERSION,
    "TLSV1_ALERT_PROTOCOL_VERSION": _NO_COMMON_VERSION,
    "TLSV13_ALERT_CERTIFICATE_REQUIRED": "it asks for a client certificate",
}


def context_for(url: str, *, trust_env: bool = False) -> ssl.SSLContext:
    """Trusts the public authorities, and those in SSL_CERT_FILE and SSL_CERT_DIR. Raises TlsError.

    With `trust_env`, those variables replace the public authorities, as they do in httpx.
    """
    # A stale variable must not stop a connection that has no use for it.
    names = _VARIABLES if url.lower().startswith("https:") else ()
    return _context(tuple((name, path) for name in names if (path := os.environ.get(name))), trust_env)


def lasting_failure(error: BaseException) -> str | None:
    """What is wrong with the other end, if `error` came of a handshake that would fail again."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, ssl.SSLError):
        cause = cause.__cause__ or cause.__context__
    if isinstance(cause, ssl.SSLCertVerificationError):
        return (
            f"its certificate is not trusted ({cause.verify_message.rstrip('.')}). "
            "If your own authority signed it, set SSL_CERT_FILE to that authority's PEM file"
        )
    return _LASTING.get(getattr(cause, "reason", ""))


def raise_if_lasting(error: BaseException, url: str) -> None:
    """Raises TlsError."""
    if why := lasting_failure(error):
        raise TlsError(f"no secure connection to {httpx.URL(url).netloc.decode()}: {why}") from error


@functools.cache
def _context(authorities: tuple[tuple[str, str], ...], alone: bool) -> ssl.SSLContext:
    """Shared, because loading certificates is nearly all the cost of a new httpx client."""
    if authorities and alone:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    else:
        context = httpx.create_ssl_context(trust_env=False)
    for name, path in authorities:
        try:
            context.load_verify_locations(**{_VARIABLES[name]: path})
        except OSError as error:
            raise TlsError(f"{name} names {path}, which cannot be read as PEM: {error.strerror}") from None
    return context
