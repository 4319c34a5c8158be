"""A loopback DNS server whose replies a test scripts. All of its records are synthetic."""

import contextlib
import socket
import socketserver
import threading

import dns.flags
import dns.message
import dns.rcode
import dns.rrset

DOMAIN = "dts-mk55x.dpf-operator-system.svc.cluster.local"
NAME = f"_httpserverport._tcp.{DOMAIN}"


def reply(hosts=(), addresses=(), status="NOERROR", truncated=False, cut=0):
    """`hosts` are labels under DOMAIN, or absolute names. `cut` drops bytes from the message's end."""

    def absolute(host):
        return host if host.endswith(".") else f"{host}.{DOMAIN}."

    def build(query):
        message = dns.message.make_response(query)
        message.use_edns(False)
        message.set_rcode(dns.rcode.from_text(status))
        if truncated:
            message.flags |= dns.flags.TC
        for host in hosts:
            record = f"0 50 30342 {absolute(host)}"
            message.answer.append(dns.rrset.from_text(query.question[0].name, 5, "IN", "SRV", record))
        for host, address in addresses:
            kind = "AAAA" if ":" in address else "A"
            message.additional.append(dns.rrset.from_text(absolute(host), 5, "IN", kind, address))
        wire = message.to_wire(max_size=65535)
        return wire[: len(wire) - cut]

    return build


def silence(query):
    return None


class DnsServer:
    """Set `udp` and `tcp` to reply(...) or silence. With `tcp` None, a connection is closed unanswered."""

    def __init__(self):
        self.udp, self.tcp, self.asked = silence, None, []
        self._servers = self._bind()
        self.port = self._servers[0].server_address[1]
        for server in self._servers:
            server.daemon_threads = True
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def _bind(self):
        while True:
            tcp = socketserver.ThreadingTCPServer(("127.0.0.1", 0), self._serve_tcp)
            with contextlib.suppress(OSError):  # the same UDP port may be taken
                return tcp, socketserver.ThreadingUDPServer(tcp.server_address, self._serve_udp)
            tcp.server_close()

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def _answer(self, transport, script, wire):
        query = dns.message.from_wire(wire)
        self.asked.append((transport, query.question[0].name.to_text()))
        return script and script(query)

    def _serve_udp(self, request, client, server):
        wire, connection = request
        if answer := self._answer("udp", self.udp, wire):
            connection.sendto(answer, client)

    def _serve_tcp(self, connection, client, server):
        size = int.from_bytes(connection.recv(2, socket.MSG_WAITALL), "big")
        if answer := self._answer("tcp", self.tcp, connection.recv(size, socket.MSG_WAITALL)):
            connection.sendall(len(answer).to_bytes(2, "big") + answer)
        elif self.tcp:
            connection.recv(1)  # until the client gives up
