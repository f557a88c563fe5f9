"""Which account is at the other end of a connection from this same computer. Only Linux says."""

import ipaddress
import os
import socket
import sys
from pathlib import Path

_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))


def is_own_account(host: str, port: int, server_port: int) -> bool:
    """An SSH tunnel counts, since its last leg is made by a process of the account that logged in."""
    ends = f":{port:04X}", f":{server_port:04X}"
    lines = (
        line.split()
        for table in _TABLES
        if table.exists()
        for line in table.read_text().splitlines()
        if ends[0] in line
    )
    for _, local, remote, _, _, _, _, account, _, inode, *_ in lines:
        # A socket that was closed has no inode, and is listed as root's.
        if (local[-5:], remote[-5:]) == ends and inode != "0" and _address(local[:-5]) == _plain(host):
            return _address(remote[:-5]).is_loopback and int(account) == os.getuid()
    return False


def can_tell_accounts() -> bool:
    """By trying it."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
        host, port = client.getsockname()
        return sys.platform == "linux" and is_own_account(host, port, server.getsockname()[1])


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    """The kernel writes it in words of four bytes, each in the machine's own order."""
    return _plain(b"".join(int(text[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(text), 8)))


def _plain(written: str | bytes) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    address = ipaddress.ip_address(written)
    return getattr(address, "ipv4_mapped", None) or address
