"""How people and programs reach ragctx."""

import os

# These libraries read their switches as they are imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["GRADIO_ANALYTICS_ENABLED"] = "False"
# Or Gradio sums up its last 10,000 events in pandas after every answer, for a page that is off.
os.environ["GRADIO_ANALYTICS_CACHE_FREQUENCY"] = str(2**62)
