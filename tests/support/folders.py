def listing(folder):
    """The names in a folder, hidden ones too."""
    return sorted(path.name for path in folder.iterdir())


def work_in(monkeypatch, folder, models):
    """Commands run offline in `folder`, which holds the data folder."""
    monkeypatch.chdir(folder)
    for name, value in {"MODELS": models, "DATA": folder / "data", "OFFLINE": 1}.items():
        monkeypatch.setenv(f"COSYVOICE_LITE_{name}", str(value))
    return folder
