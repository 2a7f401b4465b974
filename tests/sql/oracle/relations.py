"""Mixes the rest of the dialect into the random SELECTs: joins, subqueries, sets, groupings, frames and shorthand."""

from collections import namedtuple

from selects import AGGREGATES, FORMS, RUNNING, WHOLE, Generator, Scope

MORE_FORMS = {
    "int": ["[{int}, {int}, {int}][{small}]", "{{'a': {int}, 'b': {text}}}.a", "list_sum([{int}, {int}])",
            "list_position([{int}, 1, 2], 2)", "len(list_filter([{int}, {int}], v -> v > 1))", "({int} & {int})",
            "list_max(list_transform([{int}, 3], v -> v * 2))", "len(json_keys(json_object('a', {int})))",
            "json_extract(json_array({int}, {int}), '$[1]')", "({int} * 0.1 + 0.06 + 0.01) * 100"],
    "float": ["CAST({int} * 0.125 AS DOUBLE)", "list_min([{float}, {float}])"],
    "text": ["md5({text})", "printf('%5d|%s', {int}, {text})", "format('{{}}:{{}}', {int}, {text})", "({text})[2:3]",
             "(to_json({{'k': [{text}]}})->'k'->>0)", "list_sort([{text}, {text}, {text}])[1]", "({text}).upper()",
             "typeof(CAST({float} AS DOUBLE))", "json_type(to_json({bool}))"],
    "bool": ["({int} IN [1, 2, 3])", "list_contains([{text}, 'a'], {text})", "({int} * 0.1 = 0.1 + 0.2)",
             "([{int}, {int}] < [{int}])"],
    "time": ["time_bucket(INTERVAL '1.5 hours', {time})", "time_bucket(INTERVAL 2 MONTHS, {time})",
             "({time} + INTERVAL '1 year 2 months' * {small})",
             "({time} AT TIME ZONE 'Asia/Kolkata' AT TIME ZONE 'Australia/Melbourne')"],
}
MORE_RUNNING = [("int", "sum({int}) FILTER ({bool})"), ("rough", "covar_pop({float}, {int})"),
                ("int", "regr_count({float}, {int})"), ("rough", "regr_sxy({float}, {float})")]
MORE_AGGREGATES = [("text", "last({text} ORDER BY {int}, {key})"), ("int", "quantile_disc({int}, 0.4)"),
                   ("text", "array_to_string(list({int} ORDER BY {key}), ' ')"), ("int", "max({int}, 3)[2]"),
                   ("int", "len(min({text}, 2))")]

JOINS = ["RIGHT JOIN", "FULL JOIN", "SEMI JOIN", "ANTI JOIN", "NATURAL JOIN", "ASOF JOIN", "LATERAL", "tables in WHERE",
         "range"]
SUBQUERIES = ["EXISTS", "ANY", "ALL", "correlated IN", "correlated aggregate", "correlated LIMIT"]
WINDOWS = ["ROWS", "RANGE", "GROUPS", "first_value", "ntile"]
SELECTS = ["UNION", "INTERSECT", "EXCEPT", "BY NAME", "QUALIFY", "DISTINCT ON", "ROLLUP", "CUBE", "GROUPING SETS",
           "PIVOT", "UNPIVOT", "RECURSIVE", "SAMPLE", "EXCLUDE", "COLUMNS", "struct.*", "VIEW", "TABLE"]
RELATIONS = JOINS + SUBQUERIES + WINDOWS + SELECTS

Statement = namedtuple("Statement", "before query relations")


def merged(*scopes, sql=""):
    return Scope(sql, {name: kind for one in scopes for name, kind in one.columns.items()},
                 [name for one in scopes for name in one.key])


def aliased(items):
    return ", ".join(f"{text} AS c{i}" for i, text in enumerate(items))


class RelationGenerator(Generator):
    forms = {kind: forms + MORE_FORMS[kind] for kind, forms in FORMS.items()}
    running = RUNNING + MORE_RUNNING
    whole = WHOLE + MORE_RUNNING
    aggregates = AGGREGATES + MORE_RUNNING + MORE_AGGREGATES

    def statement(self):
        self.before, self.relations = "", set()
        query = self.query(2)[0]
        return Statement(self.before, query, self.relations)

    def pick(self, forms, chance):
        form = self.random.choice(forms) if self.random.random() < chance else None
        self.relations.add(form)
        return form

    def link(self, left, right):
        """A condition between two scopes."""
        r = self.random
        kind = r.choice(["int", "int", "text", "float"])
        operator = r.choice(["=", "=", "=", "<", ">=", "<>", "IS NOT DISTINCT FROM"])
        condition = f"({self.expression(kind, left, 0)} {operator} {self.expression(kind, right, 0)})"
        rest = r.choice(["", "", " AND {bool}", " AND {int} < {int}", " OR {int} = {int}"])
        return f"({condition}{self.fill(rest, merged(left, right), 1)})"

    def small_file(self):
        whole, alias = self.file(), self.name()
        columns = {name: kind for name, kind in whole.columns.items() if name.count(".") == 1}
        renamed = {f"{alias}.{name.split('.')[1]}": kind for name, kind in columns.items()}
        return Scope(f"(FROM {whole.sql} WHERE {whole.key[0]} < 12) AS {alias}", renamed, [f"{alias}.id"])

    def source(self, depth):
        r = self.random
        form = self.pick(JOINS, 0.35)
        if form is None:
            return super().source(depth)
        left, right, alias = self.file(), self.small_file(), self.name()
        if form in ("RIGHT JOIN", "FULL JOIN"):
            return merged(left, right, sql=f"{left.sql} {form} {right.sql} ON {self.link(left, right)}")
        if form in ("SEMI JOIN", "ANTI JOIN"):
            right = self.table(depth)
            return merged(left, sql=f"{left.sql} {form} {right.sql} ON {self.link(left, right)}")
        if form == "NATURAL JOIN" and "none.json" not in left.sql:  # Which has no columns.
            rows = f"SELECT {right.key[0]} * 2 AS id, {self.expression('text', right, 1)} AS own FROM {right.sql}"
            sql = f"{left.sql} NATURAL {r.choice(['', 'LEFT'])} JOIN ({rows}) AS {alias}"
            return merged(left, Scope("", {f"{alias}.own": "text"}, []), sql=sql)
        if form == "ASOF JOIN":
            equal = r.choice(["", f"{left.key[0]} % 3 = {right.key[0]} % 3 AND"])
            # DuckDB 1.5 sometimes finds a match for a NULL.
            value = f"coalesce({self.expression('int', left, 0)}, 4)"
            nearest = f"{value} + 0 * {left.key[0]} {r.choice(['<', '<=', '>', '>='])}"
            sql = f"{left.sql} ASOF {r.choice(['', 'LEFT'])} JOIN {right.sql} ON {equal} {nearest} {right.key[0]}"
            return merged(left, right, sql=sql)
        if form == "LATERAL":
            value = self.expression("int", merged(left, right), 1)
            rows = f"SELECT {right.key[0]} AS id, {value} AS v FROM {right.sql} WHERE {self.link(left, right)}"
            sql = f"{left.sql} {r.choice(['', 'LEFT'])} JOIN LATERAL ({rows} ORDER BY 1 LIMIT 2) AS {alias} ON true"
            return merged(left, Scope("", {f"{alias}.id": "int", f"{alias}.v": "int"}, [f"{alias}.id"]), sql=sql)
        if form == "range":
            series = r.choice(["range(-1, 3)", "generate_series(6, 0, -3)", f"range({left.key[0]} % 3)"])
            numbers = Scope("", {f"{alias}.i": "int"}, [f"{alias}.i"])
            return merged(left, numbers, sql=f"{left.sql} CROSS JOIN {series} AS {alias}(i)")
        return self.tables_in_where([left, right] + [self.small_file() for _ in range(r.randint(1, 2))], alias)

    def tables_in_where(self, tables, alias):
        r = self.random
        conditions = [f"{table.key[0]} % 9 = {r.choice(tables[:i + 1]).key[0]} % 10"
                      for i, table in enumerate(tables[1:])] + [self.link(*r.sample(tables, 2))]
        whole = merged(*tables)
        kinds = ["int"] * len(whole.key) + list(FORMS)
        items = whole.key + [self.expression(kind, whole, 0) for kind in FORMS]
        sql = (f"(SELECT {aliased(items)} FROM {', '.join(table.sql for table in r.sample(tables, len(tables)))} "
               f"WHERE {' AND '.join(r.sample(conditions, len(conditions)))}) AS {alias}")
        columns = {f"{alias}.c{i}": kind for i, kind in enumerate(kinds)}
        return Scope(sql, columns, list(columns)[:len(whole.key)])

    def condition(self, scope, depth=1):
        r = self.random
        form = self.pick(SUBQUERIES, 0.5)
        if form is None:
            return super().condition(scope)
        inner = self.small_file()
        rows = f"FROM {inner.sql} WHERE {self.link(scope, inner)}"
        if depth > 0 and r.random() < 0.2:
            rows += f" AND {self.condition(merged(scope, inner), 0)}"
        value = f"{self.expression('int', inner, 1)} + 0 * {inner.key[0]}"
        tested, operator = self.expression("int", scope, 1), r.choice(["<", ">=", "=", "<>"])
        return "(" + {
            "EXISTS": f"{r.choice(['', 'NOT'])} EXISTS (SELECT 1 {rows})",
            "ANY": f"{tested} {operator} ANY (SELECT {value} {rows})",
            "ALL": f"{tested} {operator} ALL (SELECT {value} {rows})",
            "correlated IN": f"{tested} {r.choice(['', 'NOT'])} IN (SELECT {value} {rows})",
            "correlated aggregate": f"{tested} {operator} (SELECT {r.choice(['count', 'sum', 'min'])}({value}) {rows})",
            "correlated LIMIT": f"{tested} {operator} (SELECT {value} {rows} ORDER BY {inner.key[0]} DESC LIMIT 1)",
        }[form] + ")"

    def partition(self, scope):
        return f"PARTITION BY {self.any(scope, 0)[1]}" if self.random.random() < 0.7 else ""

    def window(self, scope):
        r = self.random
        form = self.pick(WINDOWS, 0.6)
        if form is None:
            return super().window(scope)
        order = f"ORDER BY coalesce({self.expression('int', scope, 1)}, NULL) {self.direction()}"
        order += "" if form in ("RANGE", "GROUPS") else ", " + ", ".join(scope.key)
        if form == "ntile":
            kind, call = r.choice([("int", "ntile(3)"), ("rough", "percent_rank()"), ("rough", "cume_dist()")])
            return kind, f"{call} OVER ({self.partition(scope)} {order})"
        bounds = ["UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING", "CURRENT ROW", "2 FOLLOWING", "5 FOLLOWING",
                  "UNBOUNDED FOLLOWING"]
        first, last = sorted(r.sample(range(len(bounds)), 2))
        frame = f"{'ROWS' if form == 'first_value' else form} BETWEEN {bounds[first]} AND {bounds[last]}"
        picks = [("text", "first_value({text})"), ("int", "last_value({int})"),
                 ("int", "last_value({int} IGNORE NULLS)")]
        kind, call = r.choice(picks if form == "first_value" else self.running)
        return kind, f"{self.fill(call, scope, 1)} OVER ({self.partition(scope)} {order} {frame})"

    def select(self, depth):
        form = self.pick(SELECTS, 0.35)
        if form is None:
            return super().select(depth)
        if form in ("UNION", "INTERSECT", "EXCEPT", "BY NAME"):
            return self.set_operation(form, depth)
        if form in ("ROLLUP", "CUBE", "GROUPING SETS"):
            return self.grouping_sets(form, self.source(depth))
        if form in ("QUALIFY", "DISTINCT ON"):
            return self.top_rows(form, self.source(depth))
        if form in ("PIVOT", "UNPIVOT", "RECURSIVE"):
            return self.reshaped(form, self.file())
        return self.shorthand(form, *super().select(depth))

    def set_operation(self, form, depth):
        r = self.random
        kinds = r.choices(["int", "text", "bool"], k=r.randint(1, 2))
        sides = [self.table(depth), self.file()]
        left, right = ([f"{self.expression(kind, side, r.randint(0, 1))} AS c{i}" for i, kind in enumerate(kinds)]
                       for side in sides)
        operator = {"BY NAME": "UNION BY NAME", "UNION": "UNION"}.get(form, form + r.choice(["", " ALL"]))
        right = right[::-1][:r.randint(1, 2)] if form == "BY NAME" else right
        both = f"SELECT {', '.join(left)} FROM {sides[0].sql} {operator} SELECT {', '.join(right)} FROM {sides[1].sql}"
        return f"SELECT *, count(*) AS c{len(kinds)} FROM ({both}) GROUP BY ALL", kinds + ["int"], len(kinds)

    def grouping_sets(self, form, scope):
        kinds, items = zip(self.any(scope, 0), self.any(scope, 1), ("int", self.expression("int", scope, 1)))
        sets = "((a, b), (b), ())" if form == "GROUPING SETS" else "(a, b)"
        columns = aliased(["a", "b", "grouping(a, b)", "count(*)", "sum(v)", "count(DISTINCT v)"])
        rows = f"(SELECT {aliased(items)} FROM {scope.sql}) AS {self.name()}(a, b, v)"
        return f"SELECT {columns} FROM {rows} GROUP BY {form} {sets}", [*kinds[:2]] + ["int"] * 4, 3

    def top_rows(self, form, scope):
        r = self.random
        kind, value = self.any(scope)
        order = f"{self.any(scope, 1)[1]} {self.direction()}"
        total = f"{order}, {', '.join(scope.key)}"
        rows = f"{aliased(scope.key + [value])} FROM {scope.sql}"
        kinds = [scope.columns.get(name, "text") for name in scope.key] + [kind]
        if form == "DISTINCT ON":
            on = self.any(scope, 0)[1]
            return f"FROM (SELECT DISTINCT ON ({on}) {rows} ORDER BY {on}, {total})", kinds, len(scope.key)
        ranking, order = r.choice([("row_number", total), ("rank", order), ("dense_rank", order)])
        test = f"{ranking}() OVER ({self.partition(scope)} ORDER BY {order}) {r.choice(['= 1', '<= 3', '< 3', '> 2'])}"
        return f"SELECT {rows} QUALIFY {test}", kinds, len(scope.key)

    def reshaped(self, form, scope):
        r = self.random
        key, name = scope.key[0], self.name()
        a, b = (self.expression("int", scope, 1) for _ in range(2))
        if form == "PIVOT":
            rows = f"(SELECT {key} % 4 AS k, {a} % 3 AS p, {b} AS v FROM {scope.sql})"
            using = r.choice(["sum(v)", "count(*)", "max(v)"])
            pivot = f"PIVOT {rows} ON p IN (0, 1, 2) USING {using} GROUP BY k"
            return f"FROM ({pivot}) AS {name}(c0, c1, c2, c3)", ["int"] * 4, 1
        if form == "UNPIVOT":
            rows = f"(SELECT {key} AS c0, {a} AS a, {b} AS b FROM {scope.sql})"
            return f"FROM (UNPIVOT {rows} ON a, b INTO NAME c1 VALUE c2)", ["int", "text", "int"], 2
        distinct = r.random() < 0.5
        step = f"SELECT abs({a}) % 20, {'0' if distinct else 'hops + 1'} FROM {name} JOIN {scope.sql} ON {key} = node"
        walk = f"SELECT range, 0 FROM range(3) UNION {'' if distinct else 'ALL'} {step} WHERE hops < 4"
        counted = f"SELECT node AS c0, hops AS c1, count(*) AS c2 FROM {name} GROUP BY ALL"
        return f"FROM (WITH RECURSIVE {name}(node, hops) AS ({walk}) {counted})", ["int"] * 3, 2

    def shorthand(self, form, sql, kinds, keys):
        name, last = self.name(), f"c{len(kinds) - 1}"
        if form in ("VIEW", "TABLE"):
            self.before += f"CREATE {form} {name} AS {sql};\n"
        fields = ", ".join(f"'c{i}': c{i}" for i in range(len(kinds)))
        return {
            "SAMPLE": f"FROM (FROM ({sql}) USING SAMPLE 100000 ROWS)",
            "EXCLUDE": f"FROM (SELECT 1 AS extra, * FROM ({sql})) "
                       f"SELECT * EXCLUDE (extra) REPLACE (coalesce({last}) AS {last})",
            "COLUMNS": f"SELECT COLUMNS('^c') FROM (SELECT *, 1 AS extra FROM ({sql}))",
            "struct.*": f"SELECT s.* FROM (SELECT {{{fields}}} AS s FROM ({sql}))",
        }.get(form, f"FROM {name}"), kinds, keys
