from dataclasses import dataclass
@dataclass
class Finding:
    level: str
    step: int
    text: str
def findings_of(data): return []
