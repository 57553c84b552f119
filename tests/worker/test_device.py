import pytest
import torch

from reviewapp.schema.engine import DeviceMissing
from worker import device

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12040)"


@pytest.fixture
def machine(monkeypatch):
    """Sets up cards, each with the error that it gives or None, and lists those that get tried."""
    ones, tried = torch.ones, []

    def with_cards(*errors, wanted="auto", counted=True):
        def on_card(size, device):
            tried.append(device)
            if error := [*errors, "CUDA error: invalid device ordinal"][int(device[-1])]:
                raise RuntimeError(error)
            return ones(size)

        monkeypatch.setenv("REVIEWAPP_DEVICE", wanted)
        monkeypatch.setattr(torch, "ones", on_card)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(errors) * counted)
        monkeypatch.setattr(device.shutil, "which", lambda program: bool(errors))
        return tried

    device._choose.cache_clear()
    yield with_cards
    device._choose.cache_clear()


def test_a_machine_with_no_gpu_takes_the_cpu_in_silence(machine, caplog):
    machine()
    assert (device.placement(), device.gpus(), caplog.text) == ("cpu", [], "")


@pytest.mark.parametrize(
    ("error", "cause", "counted"),
    [
        (f"{NO_KERNEL}\nCUDA kernel errors might be asynchronously reported", NO_KERNEL, True),
        (f"{OLD_DRIVER}. Please update your GPU driver", OLD_DRIVER, False),
    ],
)
def test_auto_says_why_it_passes_over_a_gpu(machine, caplog, error, cause, counted):
    machine(error, counted=counted)
    assert (device.device(), device.gpus()) == ("cpu", [])
    assert device.placement() == f"cpu (cuda:0 cannot be used: {cause})"
    assert caplog.text.count(cause) == 1


def test_only_the_gpus_that_work_get_a_worker(machine):
    machine(NO_KERNEL, None, None)
    assert (device.device(), device.gpus()) == ("cuda:1", ["cuda:1", "cuda:2"])


def test_a_worker_tries_its_own_gpu_only_and_only_once(machine):
    tried = machine(None, None, wanted="cuda:1")
    assert [device.device(), device.device(), *tried] == ["cuda:1"] * 3


@pytest.mark.parametrize(
    ("wanted", "errors", "cause"),
    [
        ("cuda", [], "no NVIDIA GPU"),
        ("cuda", [OLD_DRIVER], "too old"),
        ("cuda:1", [None], "ordinal"),
    ],
)
def test_a_gpu_that_was_asked_for_is_waited_for(machine, wanted, errors, cause):
    machine(*errors, wanted=wanted)
    with pytest.raises(DeviceMissing, match=cause):
        device.device()
    machine(None, None, wanted=wanted)
    assert device.device().startswith("cuda")


def test_threads_follow_the_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    assert device.threads() == 3
    monkeypatch.delenv("OMP_NUM_THREADS")
    assert device.threads() == 0
