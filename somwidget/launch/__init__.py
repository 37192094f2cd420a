"""The server's half of the JupyterLab extension. Every Jupyter server imports it: keep it light."""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "somwidget.launch.server"}]
