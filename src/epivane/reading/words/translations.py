"""Words of further languages, each under an English word of the lexicon. They are model-made.

Those in plain Latin letters match whole words. The others match anywhere in a text, since some
scripts have no spaces and others inflect; `_` stands for a space.
"""

TRANSLATIONS = {
    "cases": "wagonjwa przypadkow заболело kasus penderita kes kesi visa fall faelle fallzahl "
    "casi gevallen vaka przypadki zachorowania positivi 病例 病例数 病例數 発生数 報告数 報告 "
    "患者数 感染者 陽性者 发病数 确诊 確診 確定病例數 확진자 환자수 발생수 ผู้ป่วย ป่วย số_ca ca_mắc "
    "số_mắc случа заболевш заражен حالات الحالات إصابات मामले",
    "deaths": "vefat умерло meninggal kematian vifo todesfall todesfalle tote deceduti decessi "
    "morti overleden olum zgony 死亡 死者 사망 เสียชีวิต ตาย tử_vong chết смерт умерш وفيات الوفيات",
    "recovered": "sembuh genesen genesene guariti выздоров 治愈",
    "admissions": "hospitalisierung 入院",
    "value": "wert anzahl aantal valore banyaknya nilai idadi sayi sayisi liczba 数量 件数 人数 "
    "人數 จำนวน количество число عدد",
    "total": "jumlah jumla gesamt insgesamt summe totale totaal toplam razem ogolem semua 合計 "
    "合计 総数 总数 总计 總計 全国 全國 합계 전국 รวม tổng всего итого المجموع الإجمالي",
    "new": "baru neu neue nuovi nieuwe 新規 新增 신규 новы за_день за_сутки",
    "cumulative": "kumulatif kumulativ kumuliert cumulatief 累計 累计 累積 누적 สะสม tích_lũy "
    "нарастающ تراكمي",
    "previous": "prev ly vorwoche vorjahr precedente precedent scorso scorsa 上周 去年 前週 前年",
    "change": "variazione",
    "rate": "inzidenz 定当 率 อัตรา",
    "population": "penduduk einwohner bevolkerung popolazione inwoners nufus 人口 인구 ประชากร "
    "dân_số населени السكان",
    "tests": "tamponi",
    "country": "negara stato 国家 國家 страна الدولة",
    "region": "wilayah daerah regione regio mkoa bolge 地区 地區 地域 지역 регион территори "
    "المنطقة",
    "province": "provinsi propinsi negeri bundesland kanton provincie wojewodztwo 都道府県 県 "
    "省份 省 縣市 县市 시도 จังหวัด tỉnh област محافظة राज्य",
    "district": "kabupaten kab landkreis kreis bezirk ilce powiat 区县 区 區 縣 县 시군구 อำเภอ "
    "huyện quận район مديرية जिला",
    "city": "kota stadt gemeinde gemeente comune sehir kecamatan 市町村 城市 市 鄉鎮 乡镇 город "
    "مدينة",
    "village": "desa kelurahan kijiji 村里 ตำบล",
    "facility": "puskesmas krankenhaus ospedale 医院 醫院 保健所 โรงพยาบาล",
    "residence": "wohnort 居住",
    "infection": "感染",
    "disease": "penyakit krankheit erreger malattia diagnose rozpoznanie ziekte ugonjwa hastalik "
    "choroba 疾病 病名 病种 疾患 감염병 질병 โรค bệnh болезнь заболевание المرض",
    "age": "umur usia alter altersgruppe eta leeftijd umri yas wiek 年齢 年龄 年齡 연령 อายุ tuổi "
    "возраст العمر",
    "sex": "kelamin jk geschlecht sesso geslacht jinsia cinsiyet plec 性別 性别 성별 เพศ giới_tính "
    "الجنس",
    "patient": "pasien paziente",
    "name": "nama naam 氏名 姓名 이름",
    "address": "alamat anschrift indirizzo 住所 地址 주소 ที่อยู่ địa_chỉ адрес",
    "result": "hasil befund результат ergebnis esito 結果 结果",
    "code": "kode codice 代碼 代码 コード 코드 รหัส",
    "rain": "hujan niederschlag 降水",
    "temperature": "suhu temperatur 気温 气温",
    "dengue": "dbd 登革热 登革熱 デング熱 뎅기열 ไข้เลือดออก sốt_xuất_huyết",
    "measles": "campak masern morbillo surua 麻疹 麻しん 홍역 корь الحصبة",
    "influenza": "インフルエンザ 流感 流行性感冒 인플루엔자 ไข้หวัดใหญ่ грипп",
    "hfmd": "手足口病 수족구병 tay_chân_miệng",
    "cholera": "kolera kipindupindu 霍乱 كوليرا",
    "diarrhoea": "diare 腹泻",
    "malaria": "疟疾 マラリア",
}
