events = LOAD '$DATA/varied/events' USING JsonLoader(
    'id:long, kind:chararray, who:(name:chararray, age:int), tags:{(tag:chararray)}, note:chararray');
tagged = FOREACH events GENERATE kind, who.age AS age, FLATTEN(tags) AS tag;
ages = FOREACH (GROUP tagged BY (kind, tag)) GENERATE FLATTEN(group), COUNT_STAR(tagged), MAX(tagged.age);
STORE ages INTO '$OUT';
