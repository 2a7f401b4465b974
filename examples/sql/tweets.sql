-- The three questions of `muster tweets`, in one scan of tweets.json.
-- places.csv has a row for each place: its full_name, and its code, such as 2gmel, or 2rvic in the country.
COPY (
  SELECT '#' || place AS "Rank", author AS "Author Id", tweets AS "Number of Tweets Made"
  FROM (
    SELECT data.author_id::BIGINT AS author, count(*) AS tweets, rank() OVER (ORDER BY count(*) DESC) AS place
    FROM 'tweets.json'
    GROUP BY author)
  WHERE place <= 10
  ORDER BY place, author
) TO 'task1.csv';

COPY (
  SELECT code AS "Greater Capital City", count(*) AS "Number of Tweets Made"
  FROM 'tweets.json' JOIN 'places.csv' AS known ON includes.places[1].full_name = known.full_name
  WHERE regexp_matches(code, '^\d[^r]')
  GROUP BY code
  ORDER BY code
) TO 'task2.csv';

COPY (
  WITH by_city AS (
    SELECT data.author_id::BIGINT AS author, code, count(*) AS tweets
    FROM 'tweets.json' JOIN 'places.csv' AS known ON includes.places[1].full_name = known.full_name
    WHERE regexp_matches(code, '^\d[^r]')
    GROUP BY ALL
  ), travellers AS (
    SELECT author, count(*) AS cities, sum(tweets) AS total,
           string_agg('#' || tweets || substr(code, 2), ', ' ORDER BY tweets DESC, code) AS list
    FROM by_city
    GROUP BY author
    ORDER BY cities DESC, total DESC, author
    LIMIT 10
  )
  SELECT row_number() OVER (ORDER BY cities DESC, total DESC, author) AS "Rank", author AS "Author Id",
         cities || ' (#' || total || ' tweets - ' || list || ')' AS "Number of Unique City Locations and #Tweets"
  FROM travellers
  ORDER BY 1
) TO 'task3.csv';
