"""nginx with the configuration in deploy/. Only its ports and paths are changed."""

import ssl
import subprocess

import httpx

from tests.installs import CHECKOUT
from tests.services import LOOPBACK, Service, free_port, program
from tests.web.running import PATIENCE_SECONDS

DEPLOY = CHECKOUT / "deploy"
_MAIN = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    {upstream}
    {site}
}}
"""


class Nginx(Service):
    def __init__(self, *web_ports):
        super().__init__()
        self.plain_port, self.address = free_port(), f"https://{LOOPBACK}:{self.port}"
        self.upstream = f"upstream frweb {{ {''.join(f'server {LOOPBACK}:{port};' for port in web_ports)} }}"

    def prepare(self):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "key.pem"]
        name = ["-subj", "/CN=frweb", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
        signing = [program("openssl"), "req", "-x509", *key, *name, "-out", "cert.pem"]
        subprocess.run(signing, cwd=self.folder, check=True, capture_output=True)
        site = (DEPLOY / "nginx" / "frweb.conf").read_text()
        for shipped, here in {
            "listen 443 ": f"listen {LOOPBACK}:{self.port} ",
            "listen 80 ": f"listen {LOOPBACK}:{self.plain_port} ",
            "/etc/frweb/tls": str(self.folder),
            "/var/log/nginx": str(self.folder),
        }.items():
            assert shipped in site
            site = site.replace(shipped, here)
        (self.folder / "nginx.conf").write_text(_MAIN.format(upstream=self.upstream, site=site))

    def command(self):
        return [program("nginx"), "-p", str(self.folder), "-c", "nginx.conf", "-e", "stderr"]

    def access_log(self):
        return (self.folder / "access.log").read_text()

    def client(self, **options):
        trust = ssl.create_default_context(cafile=self.folder / "cert.pem")
        return httpx.Client(
            base_url=self.address, verify=trust, timeout=PATIENCE_SECONDS, trust_env=False, **options
        )
