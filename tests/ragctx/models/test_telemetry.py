import subprocess
import sys


def test_onnx_runtime_leaves_no_device_id_and_no_report(tmp_path):
    program = "import ragctx.models, onnxruntime"
    subprocess.run([sys.executable, "-c", program], env={"HOME": str(tmp_path)}, check=True)
    assert not list(tmp_path.iterdir())
