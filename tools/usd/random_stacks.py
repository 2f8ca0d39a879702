"""Writes seeded random layer stacks as text and as crate, with what OpenUSD composes from each.

python random_stacks.py FOLDER FIRST_SEED COUNT
"""
import json
import os
import random
import shutil
import signal
import sys

os.environ['PXR_WORK_THREAD_LIMIT'] = '1'
from pxr import Sdf, Usd  # noqa: E402

LAYERS = 5
ROOTS = ['A', 'B', 'C', 'D']
CHILDREN = ['x', 'y']
TIME_CODES = [0, 7.5, 20]


class Writer:
    """Arcs lead to later layers and later roots, so that few stacks have cycles."""

    def __init__(self, rng, layer, ending):
        self.rng, self.layer, self.ending, self.count = rng, layer, ending, 0

    def chance(self, share):
        return self.rng.random() < share

    def path(self, roots):
        return '/' + self.rng.choice(roots) + ('/' + self.rng.choice(CHILDREN) if self.chance(0.2) else '')

    def asset(self):
        return f'@./{self.rng.randrange(self.layer + 1, LAYERS)}.{self.ending}@'

    def clock(self):
        return f' (offset = {self.rng.choice([0, 3, -5])}; scale = {self.rng.choice([1, 2])})' if self.chance(0.3) else ''

    def edit(self, key, item):
        items = ', '.join(dict.fromkeys(item() for _ in range(self.rng.choice([1, 1, 2]))))
        return f"{self.rng.choice(['', 'prepend ', 'prepend ', 'append ', 'add ', 'delete '])}{key} = [{items}]"

    def reference(self, root, later):
        if self.layer == LAYERS - 1 or (later and self.chance(0.3)):
            return f'<{self.path(later)}>'
        return self.asset() + (f'<{self.path([root] + later)}>' if self.chance(0.8) else '') + self.clock()

    def spec(self, root, depth, nesting):
        rng, later = self.rng, ROOTS[ROOTS.index(root) + 1:]
        self.count += 1
        own = 1000 * self.layer + self.count
        head, body = [], [f'int id = {own}']
        rate = 1 if depth == 0 else 0.4
        for key, share in [('references', 0.3), ('payload', 0.1)]:
            if self.chance(share * rate) and (later or self.layer < LAYERS - 1):
                head.append(self.edit(key, lambda: self.reference(root, later)))
        for key, share in [('inherits', 0.2), ('specializes', 0.1)]:
            if later and self.chance(share * rate):
                head.append(self.edit(key, lambda: f'<{self.path(later)}>'))
        if self.chance(0.4):
            head.append(f'variants = {{ string {rng.choice("uv")} = "{rng.choice("pq")}" }}')
        if self.chance(0.08):
            head.append(f'instanceable = {rng.choice(["true", "true", "false"])}')
        if self.chance(0.03):
            head.append(f'active = {rng.choice(["true", "false"])}')
        if self.chance(0.4):
            body.append(rng.choice([f'double v = {own}', 'double v = None', f'double v.timeSamples = {{ 2: {own}, 12: -1 }}']))
        if self.chance(0.2):
            body.append(self.edit('rel r', lambda: f'<{self.path([root])}>'))
        if self.chance(0.1):
            body.append('reorder nameChildren = ["y", "x"]')
        if nesting < 2 and self.chance(0.25 * rate):
            name = rng.choice('uv')
            head.append(f'prepend variantSets = "{name}"')
            variants = [f'"{variant}" {self.spec(root, depth, nesting + 1)}' for variant in 'pq']
            body.append(f'variantSet "{name}" = {{\n' + '\n'.join(variants) + '\n}')
        if depth < 2:
            body += [self.prim(name, root, depth + 1, nesting) for name in rng.sample(CHILDREN, 2) if self.chance(0.4)]
        return '(\n' + '\n'.join(head) + '\n)\n{\n' + '\n'.join(body) + '\n}'

    def prim(self, name, root, depth, nesting):
        specifier, kind = self.rng.choice(['def', 'def', 'over', 'class']), self.rng.choice(['', 'Xform', 'Scope'])
        return f'{specifier} {kind} "{name}" {self.spec(root, depth, nesting)}'

    def text(self):
        head = [f'defaultPrim = "{ROOTS[-1]}"', f'timeCodesPerSecond = {self.rng.choice([24, 24, 48])}']
        if self.layer < LAYERS - 1 and self.chance(0.4):
            assets = dict.fromkeys(self.asset() for _ in range(2))
            head.append('subLayers = [' + ', '.join(asset + self.clock() for asset in assets) + ']')
        prims = [self.prim(name, name, 0, 0) for name in self.rng.sample(ROOTS, 4) if self.chance(0.8)]
        return '#usda 1.0\n(\n' + '\n'.join(head) + '\n)\n' + '\n'.join(prims) + '\n'


def describe(prim, path):
    children = prim.GetFilteredChildren(Usd.TraverseInstanceProxies(Usd.PrimIsActive))
    ids = [spec.attributes['id'].default for spec in prim.GetPrimStack() if 'id' in spec.attributes]
    value, relationship = prim.GetAttribute('v'), prim.GetRelationship('r')
    own = {
        'path': path,
        'children': [child.GetName() for child in children],
        'specifier': ['def', 'over', 'class'][prim.GetSpecifier().value],
        'type': prim.GetTypeName(),
        'opinions': list(dict.fromkeys(ids)),
        'values': [value.Get(time) if value else None for time in TIME_CODES],
        # The paths within an instance are those of whichever one stands for its prototype.
        'targets': [str(target) for target in relationship.GetTargets()] if relationship and not prim.IsInstanceProxy() else None,
    }
    return [own] + [below for child in children for below in describe(child, f'{path}/{child.GetName()}')]


def write(folder, seed):
    os.makedirs(folder)
    for ending in ['usda', 'usdc']:
        rng = random.Random(seed)
        for index in range(LAYERS):
            layer = Sdf.Layer.CreateAnonymous('.usda')
            layer.ImportFromString(Writer(rng, index, ending).text())
            layer.Export(f'{folder}/{index}.{ending}')
    stage = Usd.Stage.Open(f'{folder}/0.usda')
    has_cycle = any('ycle' in str(error) for error in stage.GetCompositionErrors())
    with open(f'{folder}/expected.json', 'w') as file:
        json.dump({'hasCycle': has_cycle, 'timeCodes': TIME_CODES, 'prims': describe(stage.GetPseudoRoot(), '')}, file)


if __name__ == '__main__':
    top, first, count = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    Usd.Stage.CreateInMemory()
    for seed in range(first, first + count):
        # OpenUSD never finishes some stacks, so each has a process and a time limit of its own.
        if os.fork() == 0:
            signal.setitimer(signal.ITIMER_PROF, 1)
            write(f'{top}/{seed}', seed)
            os._exit(0)
        if os.wait()[1] != 0:
            shutil.rmtree(f'{top}/{seed}')
