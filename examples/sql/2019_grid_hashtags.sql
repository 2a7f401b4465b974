-- The cells of melbGrid.json by their posts, each with its five commonest hashtags.
-- A point on a border belongs to the left or the upper cell.
WITH posts AS (
  SELECT tweet.id, min(cell.properties.id) AS cell, any_value(doc.text) AS text
  FROM 'couchdb.json' AS tweet JOIN 'melbGrid.json' AS cell
    ON doc.coordinates.coordinates[1] BETWEEN cell.properties.xmin AND cell.properties.xmax
   AND doc.coordinates.coordinates[2] BETWEEN cell.properties.ymin AND cell.properties.ymax
  GROUP BY tweet.id
), tags AS (
  SELECT cell, tag, count(*) AS uses, row_number() OVER (PARTITION BY cell ORDER BY count(*) DESC, tag) AS place
  FROM posts, unnest(regexp_extract_all(lower(text), '#[\pL\pN_]+')) AS found(tag)
  GROUP BY cell, tag
)
SELECT cell, posts, hashtags
FROM (SELECT cell, count(*) AS posts FROM posts GROUP BY cell)
LEFT JOIN (SELECT cell, string_agg(tag || ' ' || uses, ', ' ORDER BY place) AS hashtags
           FROM tags WHERE place <= 5 GROUP BY cell) USING (cell)
ORDER BY posts DESC, cell;
