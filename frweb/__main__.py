from frweb.cli.main import app

app(prog_name="frweb")
