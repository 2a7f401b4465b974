-- The tweets in each cell of melbGrid.json, and the sum of the AFINN.txt scores of their words.
-- A point on a border belongs to the left cell, or else the lower. A phrase that has a score counts instead of its words.
WITH posts AS (
  SELECT tweet.id, any_value(doc.text) AS text,
         first(cell.properties.id ORDER BY cell.properties.xmin, cell.properties.ymin) AS cell
  FROM 'couchdb.json' AS tweet JOIN 'melbGrid.json' AS cell
    ON doc.coordinates.coordinates[1] BETWEEN cell.properties.xmin AND cell.properties.xmax
   AND doc.coordinates.coordinates[2] BETWEEN cell.properties.ymin AND cell.properties.ymax
  GROUP BY tweet.id
), scores AS (
  SELECT column0 AS phrase, column1 AS score FROM read_csv('AFINN.txt', header => false, delim => '\t', quote => '')
), words AS (
  SELECT id, cell, place, rtrim(word, '!,?.''"') AS word
  FROM posts, unnest(regexp_split_to_array(lower(text), '\s+')) WITH ORDINALITY AS split(word, place)
), phrases AS (
  SELECT id, cell, place, word AS one, word || ' ' || lead(word) OVER tweet AS two, two || ' ' || lead(word, 2) OVER tweet AS three
  FROM words
  WINDOW tweet AS (PARTITION BY id ORDER BY place)
), matches AS (
  SELECT id, cell, place, COALESCE(c.score, b.score, a.score, 0) AS score,
         CASE WHEN c.score IS NOT NULL THEN 3 WHEN b.score IS NOT NULL THEN 2 ELSE 1 END AS size
  FROM phrases
  LEFT JOIN scores AS a ON one = a.phrase
  LEFT JOIN scores AS b ON two = b.phrase
  LEFT JOIN scores AS c ON three = c.phrase
), counted AS (
  SELECT cell, place, score, lag(size, 1, 1) OVER tweet > 1 OR lag(size, 2, 1) OVER tweet > 2 AS inside_phrase
  FROM matches
  WINDOW tweet AS (PARTITION BY id ORDER BY place)
)
SELECT cell, count_if(place = 1) AS tweets, sum(score) FILTER (WHERE NOT inside_phrase) AS score
FROM counted
GROUP BY cell
ORDER BY cell;
