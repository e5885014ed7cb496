import pytest
from hypothesis import given
from hypothesis import strategies as st

from askagain.inputs.network import is_loopback
from askagain.serving.addresses import full_url


@pytest.mark.parametrize(
    ("address", "url"),
    [
        ("", "http://127.0.0.1:11434"),
        (":11434", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("::", "http://[::1]:11434"),
        ("[::]:8080", "http://[::1]:8080"),
        ("::1", "http://[::1]:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("2001:db8::7:1", "http://[2001:db8::7:1]:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("http://0.0.0.0:8080/", "http://127.0.0.1:8080"),
        ("http://:8080", "http://127.0.0.1:8080"),
        (' "node7:8080" ', "http://node7:8080"),
        ("node7", "http://node7:11434"),
        ("node7:", "http://node7:11434"),
        ("node7:66000", "http://node7:11434"),
        ("node7:port", "http://node7:11434"),
        ("node7/ollama/", "http://node7:11434/ollama"),
        ("http://node7", "http://node7"),
        ("https://me:word@node7/ollama", "https://me:word@node7/ollama"),
    ],
)
def test_an_address_is_read_as_ollama_reads_it(address, url):
    assert full_url(address) == url


@given(st.ip_addresses(), st.integers(1, 65535))
def test_spelling_out_is_stable_and_keeps_the_port(ip, port):
    url = full_url(f"[{ip}]:{port}" if ip.version == 6 else f"{ip}:{port}")
    assert url.endswith(f":{port}") and full_url(url) == url
    assert is_loopback(url) == (ip.is_loopback or ip.is_unspecified)
