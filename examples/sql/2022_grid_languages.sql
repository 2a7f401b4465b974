-- For each cell of sydGrid.json, which has only polygons: its tweets, how many languages, and the ten commonest.
-- A point on a border belongs to the left cell, or else the lower.
WITH bounds AS (
  SELECT properties.id, min(corner[1]) AS west, max(corner[1]) AS east, min(corner[2]) AS south, max(corner[2]) AS north
  FROM 'sydGrid.json', unnest(geometry.coordinates[1]) AS corners(corner)
  GROUP BY 1
), cells AS (
  -- The ids run down each column of four, from 9.
  SELECT chr(65 + (id - 9) % 4) || (1 + (id - 9) // 4) AS cell, west, east, south, north FROM bounds
), posts AS (
  SELECT first(cell ORDER BY west, south) AS cell, any_value(regexp_replace(doc.lang, '^zh-.*', 'zh')) AS language
  FROM 'couchdb.json' AS tweet JOIN cells
    ON doc.coordinates.coordinates[1] BETWEEN west AND east AND doc.coordinates.coordinates[2] BETWEEN south AND north
  WHERE doc.lang <> 'und'
  GROUP BY tweet.id
), languages AS (
  SELECT cell, language, count(*) AS tweets, row_number() OVER (PARTITION BY cell ORDER BY count(*) DESC, language) AS place
  FROM posts
  GROUP BY cell, language
)
SELECT cell, sum(tweets) AS tweets, count(*) AS languages,
       string_agg(language || ' ' || tweets, ', ' ORDER BY place) FILTER (WHERE place <= 10) AS commonest
FROM languages
GROUP BY cell
ORDER BY cell;
