import pathlib
import socket
import unittest

import price


class Shop(unittest.TestCase):
    def test_price(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()) as client:
            with server.accept()[0] as served:
                served.sendall(price.PRICE.encode())
            pathlib.Path("python.out").write_bytes(client.recv(100))
