"""A throwaway authority, and a certificate from it for 127.0.0.1."""

import trustme

from mwp_core.rpc.tls import Tls


def certificates(folder):
    folder.mkdir()
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    tls = Tls(folder / "cert.pem", folder / "key.pem", folder / "ca.pem")
    issued.cert_chain_pems[0].write_to_path(tls.cert)
    issued.private_key_pem.write_to_path(tls.key)
    authority.cert_pem.write_to_path(tls.ca)
    return tls
