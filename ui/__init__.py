"""How people and programs reach ragctx."""

import os

# These libraries read their switches as they are imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
