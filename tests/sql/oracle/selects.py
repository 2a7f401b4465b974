"""Seeded random tables, and SELECTs over them that the first release could run too.

The queries keep clear of what SQL leaves open, such as the order of ties, and of the differences that the manual lists.
Some of the tables are degenerate: they have no rows, or columns that are all "", all NULL or one value, throughout or
only for a stretch of rows.
"""

import csv
import json
import random
import re

WORDS = ["a", "b", "ab", "Ab", "b a", "a,b", 'say "a"', "été", "x_y", "50%", "two\nlines", "日本 語", "a b c", "zz"]
COLUMNS = {"id": "int", "k": "int", "n": "int", "x": "float", "s": "text", "w": "text", "b": "bool", "t": "time"}
SQL_TYPES = {"int": "BIGINT", "float": "DOUBLE", "text": "VARCHAR", "bool": "BOOLEAN", "time": "TIMESTAMP"}
PLAIN_FILES = ["t.csv", "t.csv", "u.csv", "j.json"]
ODD_FILES = ["odd.csv", "odd.json", "odd.json", "odd.txt"] * 2 + ["none.csv", "none.json"]
EMPTY, NULL, SAME, NO_ROWS = 'all ""', "all NULL", "one value", "no rows"
EMPTY_STRETCH, NULL_STRETCH = '"" for a stretch', "NULL for a stretch"
ODDITIES = [EMPTY, NULL, SAME, EMPTY_STRETCH, NULL_STRETCH, NO_ROWS]
# Rows that cover whole splits of each small size in LAYOUTS.
STRETCHES = [range(0, 30), range(15, 45), range(30, 60)]

# A form is SQL in which {type} stands for an expression. Sums stay far from overflow, and floats are multiples of 1/8
# wherever they are compared, so that DuckDB's rounded sums are exact too.
FORMS = {
    "int": ["({int} + {int})", "({int} - {int})", "({int} % 7 * ({int} % 9))", "({int} // 3)", "({int} % {int})",
            "abs({int})", "length({text})", "strpos({text}, {text})", "CAST({float} AS BIGINT)", "sign({float})",
            "CAST({bool} AS BIGINT)", "year({time})", "month({time})", "day({time})", "hour({time})", "week({time})",
            "dayofweek({time})", "dayofyear({time})", "extract(minute FROM {time})", "len(string_split({text}, ' '))",
            "date_diff('day', {time}, {time})", "date_diff('month', {time}, {time})", "ascii({text})",
            "date_diff('hour', {time}, {time})", "TRY_CAST({text} AS BIGINT)", "(- {int})"],
    "float": ["({float} + {float})", "({float} - {int})", "({int} / 4)", "({float} * 2)", "abs({float})",
              "floor({float})", "ceil({float})", "round({float})", "CAST({int} AS DOUBLE)", "trunc({float})"],
    "text": ["({text} || {text})", "upper({text})", "lower({text})", "substr({text}, {small}, {small})",
             "substring({text} FROM {small})", "left({text}, {small})", "right({text}, {small})", "trim({text}, 'a ')",
             "replace({text}, 'a', {text})", "concat({text}, {int})", "concat_ws('-', {text}, {text})",
             "CAST({int} AS VARCHAR)", "CAST({time} AS VARCHAR)", "CAST({bool} AS VARCHAR)", "reverse({text})",
             "split_part({text}, ' ', {small})", "string_split({text}, ' ')[{small}]", "lpad({text}, 5, 'xy')",
             "regexp_extract({text}, '([a-z])([a-z ])', 2)", "regexp_replace({text}, '[ab]', '<\\0>', 'g')",
             "strftime({time}, '%Y-%m-%d %H %a %b %j')", "repeat({text}, {small})", "dayname({time})",
             "strftime({time}, '%A %B %c %f %g %G %h %I %p %T %u %U %V %w %W %x %X %y %z %-d %-H %-j %%')",
             "string_split({text}, {text})[1]", "regexp_extract_all({text}, '(a)|b', 1)[{small}]"],
    "bool": ["({bool} AND {bool})", "({bool} OR {bool})", "(NOT {bool})", "({int} < {int})", "({int} = {int})",
             "({float} >= {int})", "({float} <> {float})", "({text} <= {text})", "({text} = {text})",
             "({time} > {time})", "({int} BETWEEN {int} AND {int})", "({int} IN (1, 2, {int}))",
             "({text} NOT IN ('a', 'zz', {text}))", "({text} LIKE '%a%')", "({text} ILIKE 'A_')",
             "({text} NOT LIKE '_ %')", "({int} IS NULL)", "({text} IS NOT NULL)", "({bool} IS TRUE)",
             "({int} IS DISTINCT FROM {int})", "contains({text}, 'b')", "starts_with({text}, {text})",
             "regexp_matches({text}, '^[ab]+$')", "({bool} IS NOT FALSE)"],
    "time": ["date_trunc('hour', {time})", "CAST(date_trunc('month', {time}) AS TIMESTAMP)",
             "CAST(date_trunc('week', {time}) AS TIMESTAMP)", "({time} + INTERVAL '90 minutes')",
             "({time} - INTERVAL 1 MONTH)", "CAST(CAST({time} AS DATE) AS TIMESTAMP)",
             "strptime(strftime({time}, '%d/%m/%Y %H:%M'), '%d/%m/%Y %H:%M')",
             "strptime(strftime({time}, '%G %V %u %I.%f %p'), '%G %V %u %I.%f %p')",
             "strptime(strftime({time}, '%y %U %w %X'), '%y %U %w %X')"],
}
ANY_TYPE = ["CASE WHEN {bool} THEN {T} ELSE {T} END", "CASE {int} WHEN 1 THEN {T} WHEN {int} THEN {T} END",
            "coalesce({T}, {T})", "nullif({T}, {T})", "greatest({T}, {T})", "least({T}, {T})"]

# {key} is a set of columns that tells all rows apart. The type "rough" is compared within a tolerance, and not reused.
RUNNING = [("int", "count(*)"), ("int", "count({text})"), ("int", "sum({int})"), ("float", "sum({float})"),
           ("int", "min({int})"), ("float", "max({float})"), ("text", "min({text})"), ("text", "max({text})"),
           ("time", "max({time})"), ("rough", "avg({int})"), ("rough", "avg({float})"), ("bool", "bool_or({bool})"),
           ("int", "count(*) FILTER (WHERE {bool})"), ("rough", "stddev({float})")]
WHOLE = RUNNING + [("int", "count(DISTINCT {int})"), ("int", "count(DISTINCT {text})"), ("int", "sum(DISTINCT {int})"),
                   ("rough", "median({int})"), ("rough", "quantile_cont({float}, 0.3)"), ("rough", "var_pop({int})")]
AGGREGATES = WHOLE + [("text", "string_agg({text}, '|' ORDER BY {int} DESC, {key})"),
                      ("text", "first({text} ORDER BY {float}, {key})")]


def spelt(cell):
    return json.dumps(cell) if isinstance(cell, bool) else cell


def oddity_of(cells):
    """Judged from the cells as they were written, not from what they were meant to be."""
    for cell, whole, partly in [("", EMPTY, EMPTY_STRETCH), (None, NULL, NULL_STRETCH)]:
        if cells.count(cell) == len(cells):
            return whole
        if any(cells[rows.start:rows.stop] == [cell] * len(rows) for rows in STRETCHES):
            return partly
    return SAME if len(set(cells)) == 1 else None


class Scope:
    """A FROM clause: its columns by type, and those that tell its rows apart."""

    def __init__(self, sql, columns, key):
        self.sql, self.columns, self.key = sql, columns, key


class Generator:
    forms, running, whole, aggregates = FORMS, RUNNING, WHOLE, AGGREGATES

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = 0
        self.rows = {}  # Of each file.
        self.files = {}  # By alias.

    def name(self):
        self.names += 1
        return f"q{self.names}"

    def value(self, kind):
        r = self.random
        return {
            "int": lambda: r.choice([r.randint(-3, 6), r.randint(-300, 70000)]), "text": lambda: r.choice(WORDS),
            "float": lambda: r.randint(-40, 40) / 4 + 0.125 * r.randint(0, 1), "bool": lambda: r.random() < 0.5,
            "time": lambda: f"{r.choice([1999, 2023, 2024])}-{r.choice(['01', '02', '12'])}-"
                            f"{r.choice(['01', '15', '28'])} {r.randint(0, 23):02}:{r.choice(['00', '59'])}:07",
        }[kind]()

    def plain_rows(self, count):
        rows = [{name: None if number and self.random.random() < 0.15 else self.value(kind)
                 for name, kind in COLUMNS.items()} | {"id": number} for number in range(count)]
        return [row | {"k": row["k"] and row["k"] % 5} for row in rows]

    def odd_rows(self, file):
        r = self.random
        rows = self.plain_rows(60)
        for name, kind in list(COLUMNS.items())[1:]:
            # CSV's "" is NULL to DuckDB, and no line is NULL.
            empties = [EMPTY, EMPTY_STRETCH] if kind == "text" and not file.endswith(".csv") else []
            others = [] if file.endswith(".txt") and empties else [NULL, NULL_STRETCH, SAME]
            oddity = r.choice(empties * 2 + others)
            cell = rows[0][name] if oddity == SAME else "" if oddity in empties else None
            for number in r.choice(STRETCHES) if oddity in (EMPTY_STRETCH, NULL_STRETCH) else range(len(rows)):
                rows[number][name] = cell
        return [{"line": (row["s"] or "").replace("\n", " ")} for row in rows] if file.endswith(".txt") else rows

    def write_tables(self, folder):
        counts = {"t.csv": self.random.choice([12, 150]), "u.csv": 9, "j.json": 40, "none.csv": 0, "none.json": 0}
        self.rows = {file: self.plain_rows(counts[file]) if file in counts else self.odd_rows(file)
                     for file in dict.fromkeys(PLAIN_FILES + ODD_FILES)}
        for row in self.rows["j.json"]:
            items = [{"v": self.value("int")} for _ in range(self.random.randint(0 if row["id"] else 1, 3))]
            row["o"] = {"n": self.value("int"), "items": items}
        for file, rows in self.rows.items():
            with open(folder / file, "w", newline="") as out:
                if file.endswith(".csv"):
                    csv.writer(out).writerows([list(COLUMNS)] + [list(map(spelt, row.values())) for row in rows])
                else:
                    out.writelines((row["line"] if "line" in row else json.dumps(row)) + "\n" for row in rows)

    def for_duckdb(self, script):
        """It has no read_lines, and takes a column without values for text, so it is told the types."""
        types = str({name: SQL_TYPES[kind] for name, kind in COLUMNS.items()})
        for file in ["odd.csv", "none.csv"]:
            script = script.replace(f"'{file}'", f"read_csv('{file}', header = true, columns = {types})")
        for file in ["odd.json", "none.json"]:
            script = script.replace(f"'{file}'", f"read_json('{file}', columns = {types})")
        script = script.replace("v -> ", "lambda v: ")  # In some places it takes the arrow for JSON's.
        lines = "(SELECT unnest(string_split(content, chr(10))[:-2]) AS line FROM read_text('odd.txt'))"
        return script.replace("read_lines('odd.txt')", lines)

    def oddities_in(self, query):
        found = set()
        for alias, name in re.findall(r"\b(q\d+)\.(\w+)", query):
            if self.files.get(alias) in ODD_FILES:
                cells = [row.get(name, row.get("line")) for row in self.rows[self.files[alias]]]
                found.add(None if name == "id" and cells else oddity_of(cells) if cells else NO_ROWS)
        return found - {None}

    def literal(self, kind):
        value = self.value(kind)
        return {"int": f"CAST({value} AS BIGINT)", "float": f"CAST({value} AS DOUBLE)", "text": f"'{value}'",
                "bool": str(value), "time": f"TIMESTAMP '{value}'"}[kind]

    def fill(self, form, scope, depth, T=None):
        generator = self

        class Holes(dict):
            def __missing__(self, hole):
                if hole == "key":
                    return ", ".join(scope.key)
                if hole == "small":
                    return f"({generator.random.randint(-2, 4)})"
                return generator.expression(T if hole == "T" else hole, scope, depth)

        return form.format_map(Holes())

    def expression(self, kind, scope, depth=2):
        r = self.random
        columns = [name for name, own in scope.columns.items() if own == kind]
        if depth == 0 or r.random() < 0.35:
            return r.choice(columns) if columns and r.random() < 0.85 else self.literal(kind)
        form = r.choice(ANY_TYPE if r.random() < 0.2 else self.forms[kind])
        text = self.fill(form, scope, depth - 1, T=kind)
        return f"CAST({text} AS BIGINT)" if kind == "int" else text

    def file(self):
        file, alias = self.random.choice(PLAIN_FILES * 4 + ODD_FILES), self.name()
        self.files[alias] = file
        if file.endswith(".txt"):
            sql = f"(SELECT row_number() OVER (ORDER BY line) AS id, line FROM read_lines('{file}')) AS {alias}"
            return Scope(sql, {f"{alias}.id": "int", f"{alias}.line": "text"}, [f"{alias}.id"])
        columns = COLUMNS | ({"o.n": "int", "o.items[2].v": "int"} if file == "j.json" else {})
        qualified = {f"{alias}.{name}": kind for name, kind in columns.items()}
        return Scope(f"'{file}' AS {alias}", qualified, [f"{alias}.id"])

    def table(self, depth):
        if depth == 0 or self.random.random() < 0.6:
            return self.file()
        sql, kinds, keys = self.query(depth - 1)
        alias = self.name()
        columns = {f"{alias}.c{i}": kind for i, kind in enumerate(kinds)}
        return Scope(f"({sql}) AS {alias}", columns, [f"{alias}.c{i}" for i in range(keys)] or ["'one' || ''"])

    def source(self, depth):
        r = self.random
        left = self.table(depth)
        choice = r.random()
        if choice < 0.6:
            return left
        if choice < 0.7:
            alias = self.name()
            lists = [name[:-len("[2].v")] for name in left.columns if name.endswith("[2].v")]
            words = f"string_split({self.expression('text', left, 1)}, ' ')"
            item = {f"{alias}.item.v": "int"} if lists else {f"{alias}.item": "text"}
            sql = f"{left.sql} CROSS JOIN unnest({(lists or [words])[0]}) WITH ORDINALITY AS {alias}(item, place)"
            return Scope(sql, left.columns | item | {f"{alias}.place": "int"}, left.key + [f"{alias}.place"])
        right = self.table(depth)
        both = Scope("", left.columns | right.columns, left.key + right.key)
        kind = r.choice(["int", "int", "text", "float"])
        operator = r.choice(["=", "=", "=", "<"])
        condition = f"{self.expression(kind, left, 0)} {operator} {self.expression(kind, right, 0)}"
        if r.random() < 0.4:
            condition += f" AND {self.expression('bool', both, 1)}"
        # At most a few thousand rows.
        condition += f" AND coalesce(length(CAST({right.key[0]} AS VARCHAR)), 0) < 2" if depth < 2 else ""
        both.sql = f"{left.sql} {r.choice(['JOIN', 'LEFT JOIN'])} {right.sql} ON {condition}"
        return both

    def condition(self, scope):
        choice = self.random.random()
        if choice < 0.75:
            return self.expression("bool", scope)
        inner = self.file()
        rows = f"FROM {inner.sql} WHERE {self.expression('bool', inner, 1)}"
        value, tested = self.expression("int", inner, 1), self.expression("int", scope, 1)
        if choice < 0.9:
            return f"({tested} {self.random.choice(['IN', 'NOT IN'])} (SELECT {value} {rows}))"
        return f"({tested} < (SELECT max({value}) {rows}))"

    def window(self, scope):
        r = self.random
        partition = f"PARTITION BY {self.any(scope, 0)[1]}" if r.random() < 0.7 else ""
        order = f"ORDER BY {self.any(scope, 1)[1]} {self.direction()}"
        total = f"{order}, {', '.join(scope.key)}"
        kind, call, over = r.choice([
            ("int", "row_number()", total), ("int", "rank()", order), ("int", "dense_rank()", order),
            ("text", "lag({text})", total), ("int", "lead({int}, 2)", total), ("float", "lag({float}, 3, 0.5)", total),
            (*r.choice(self.running), order), (*r.choice(self.whole), ""),
            (*r.choice(self.running), f"{total} ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW")])
        return kind, f"{self.fill(call, scope, 1)} OVER ({partition} {over})"

    def direction(self):
        return self.random.choice(["", "", "DESC", "NULLS FIRST", "DESC NULLS FIRST"])

    def any(self, scope, depth=2):
        """An expression that is no bare literal, which ORDER BY and GROUP BY would take for something else."""
        kind = self.random.choice(list(FORMS))
        text = self.expression(kind, scope, depth)
        return kind, text if text in scope.columns else f"coalesce({text}, NULL)"

    def select(self, depth):
        """The first `keys` columns of the result tell its rows apart."""
        r = self.random
        scope = self.source(depth)
        where = f" WHERE {self.condition(scope)}" if r.random() < 0.5 else ""
        shape, distinct, rest = r.random(), "", ""
        if shape < 0.4:
            items = [self.any(scope, 1) for _ in range(r.randint(0, 2))]
            keys = len(items)
            rest = f" GROUP BY {', '.join(str(i + 1) for i in range(keys))}" if keys else ""
            rest += f" HAVING count(*) > {r.randint(0, 3)}" if r.random() < 0.2 else ""
            items += [(kind, self.fill(call, scope, 1)) for kind, call in r.sample(self.aggregates, r.randint(1, 4))]
        elif shape < 0.5:
            items, distinct = [self.any(scope) for _ in range(r.randint(1, 3))], "DISTINCT "
            keys = len(items)
        else:
            items = [(scope.columns.get(name, "text"), name) for name in scope.key]
            keys = len(items)
            items += [self.window(scope) if shape < 0.7 else self.any(scope, 3) for _ in range(r.randint(1, 3))]
            items += [("bool", self.condition(scope))] if r.random() < 0.2 else []
        columns = ", ".join(f"{text} AS c{i}" for i, (_, text) in enumerate(items))
        return f"SELECT {distinct}{columns} FROM {scope.sql}{where}{rest}", [kind for kind, _ in items], keys

    def query(self, depth):
        r = self.random
        sql, kinds, keys = self.select(depth)
        if r.random() < 0.1:
            name = self.name()
            columns = ", ".join(f"c{i} AS c{i + 1}" for i in range(len(kinds)))
            other = Scope("", {f"c{i}": kind for i, kind in enumerate(kinds)}, [])
            sql = (f"WITH {name} AS ({sql}) SELECT 1 AS c0, {columns} FROM {name} AS a UNION ALL "
                   f"SELECT 2, * FROM {name} WHERE {self.expression('bool', other, 1)}")
            kinds, keys = ["int"] + kinds, keys + 1
        exact = [i for i, kind in enumerate(kinds) if kind != "rough"]
        if exact and (depth == 2 or r.random() < 0.3):
            order = r.sample(exact, 1) + list(range(keys))
            sql += " ORDER BY " + ", ".join(f"{i + 1} {self.direction()}" for i in order)
            sql += r.choice(["", "", "", f" LIMIT {r.randint(0, 20)}", " LIMIT 7 OFFSET 3"])
        elif keys and depth == 2:
            sql += " ORDER BY ALL"
        return sql, kinds, keys
